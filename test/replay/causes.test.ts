import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { agentLog } from '../../bench/agent-log.js'
import { project, ROOT, run } from '../helpers.js'
import { lines, report, request, RULES } from './helpers.js'

const counts = ({ causes }) => causes.map(({ cause, calls }) => [cause, calls])
const sum = (items, pick) => items.reduce((total, item) => total + pick(item), 0)

describe.each([true, false])('with usage logged: %s', withUsage => {
  it('finds no loss in retries, sub-agents and forks of interleaved users', () => {
    const habits = ['healthy', 'retry', 'sub-agent', 'fork']
    const found = report({ log: lines(agentLog({ conversations: 8, habits, withUsage })) })
    expect(found).toMatchObject({ calls: 68, conversations: 12, simulated: withUsage ? 0 : 68, causes: [] })
    expect(found.tokens.read).toBeGreaterThan(0.8 * found.tokens.input)
  })

  it('finds, counts and ranks each planted cause', () => {
    const habits = ['healthy', 'clock', 'tool-order', 'window', 'pause', 'no-marker', 'model']
    // Each has a prompt of its own, so that only what was planted can differ from an earlier call.
    const logs = habits.map((habit, seed) => [
      habit,
      lines(agentLog({ seed, conversations: 3, habits: [habit], withUsage })),
    ])
    const found = report(Object.fromEntries(logs))
    expect(found.conversations).toBe(21)
    expect(Object.fromEntries(counts(found))).toEqual({
      text: 23,
      'tool-order': 21,
      'no-marker': 23,
      'sliding-window': 15,
      expired: 3,
      model: 3,
    })
    const costs = found.causes.map(({ cost }) => cost)
    expect(costs).toEqual(costs.toSorted((a, b) => b - a))
    expect(sum(costs, cost => cost)).toBeCloseTo(found.cost.lost)
    expect(found.causes.find(({ cause }) => cause === 'expired').medianMinutes).toBe(7)
  })
})

const usage = (read, written) => ({
  input_tokens: 0,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: written,
})

it('prices a miss from the logged figures, and calls it unexplained when nothing changed', () => {
  const calls = [usage(0, 2000), usage(0, 2020)].map((usage, turn) => ({
    request: request(RULES, turn),
    usage,
  }))
  const found = report({ log: lines(calls) })
  expect(found.tokens).toEqual({ input: 4020, read: 0, written: 4020, lost: 2000 })
  expect(found.cost.paid).toBeCloseTo((4020 * 1.25 * 3) / 1e6, 8)
  expect(found.causes).toMatchObject([
    { cause: 'unexplained', cost: 0.0069, example: { file: 'log', line: 2 } },
  ])
})

it('believes a logged hit over a break, and a failed attempt costs its retry nothing', () => {
  const calls = [
    { request: request(`At 1. ${RULES}`, 0) },
    { request: request(`At 1. ${RULES}`, 0), usage: usage(0, 2000) },
    { request: request(`At 2. ${RULES}`, 1), usage: usage(2000, 20) },
  ]
  expect(report({ log: lines(calls) }).causes).toEqual([])
})

it('names a changed setting, a marker that does not stay, and a prefix under the minimum', () => {
  const forced = { ...request(`${RULES} A`, 21), tool_choice: { type: 'any' } }
  const withContext = turn => {
    const { messages, ...rest } = request(`B ${'Be brief. '.repeat(600)}`, turn, 'bills '.repeat(50))
    const last = messages.at(-1).content
    last.push({ ...last[0], text: `Step ${turn}` })
    delete last[0].cache_control
    return { ...rest, messages }
  }
  const found = report({
    a: lines([request(`${RULES} A`, 20), forced]),
    b: lines([withContext(1), withContext(2)]),
    c: lines([0, 1].map(turn => request('Short rule. '.repeat(100), turn, 'fees'))),
  })
  expect(found.causes.map(({ cause, path }) => [cause, path]).sort()).toEqual([
    ['below-minimum', null],
    ['no-marker', 'messages[2].content[0].text'],
    ['parameter', 'tool_choice'],
  ])
})

it('blames a clock behind the last marker for the history, which no marker could keep', () => {
  const calls = [0, 1, 2].map(turn => {
    const { system, messages, ...rest } = request(RULES, turn, 'bills '.repeat(100))
    delete messages.at(-1).content[0].cache_control
    return { ...rest, system: [...system, { type: 'text', text: `It is 14:0${turn}.` }], messages }
  })
  expect(report({ log: lines(calls) }).causes).toMatchObject([
    { cause: 'text', path: 'system[1].text', calls: 2 },
  ])
})

it('gives one result for a log that is shuffled, reversed, split, zipped or piped', () => {
  const calls = [...agentLog({ conversations: 3, habits: ['healthy', 'pause', 'window'] })]
  const figures = found => [found.tokens, found.conversations, counts(found)]
  const expected = figures(report({ log: lines(calls) }))
  const part = rest => lines(calls.filter((_, index) => index % 3 === rest))
  for (const files of [
    { log: part(2) + part(0) + part(1) },
    { log: lines(calls.toReversed()) },
    { a: part(1), b: gzipSync(part(0)), c: part(2) },
  ])
    expect(figures(report(files))).toEqual(expected)
  const piped = run(ROOT, ['replay', '--json'], { input: gzipSync(lines(calls)) })
  expect(figures(JSON.parse(piped.stdout))).toEqual(expected)
})

it('prints a line a call, and fails below a hit rate', () => {
  const calls = [usage(0, 2000), usage(2000, 0)].map((usage, turn) => ({
    request: request(RULES, turn),
    usage,
  }))
  const dir = project({ log: lines(calls) })
  const { status, stdout, stderr } = run(dir, ['replay', 'log', '--calls', '--min-hit-rate', '51'])
  expect(
    stdout
      .trim()
      .split('\n')
      .map(line => JSON.parse(line)),
  ).toMatchObject([
    { line: 1, conversation: 1, continues: null },
    { line: 2, conversation: 1, continues: { line: 1 }, tokens: { read: 2000 } },
  ])
  expect([status, stderr]).toEqual([1, expect.stringContaining('The hit rate is 50%')])
  expect(run(dir, ['replay', 'log', '--min-hit-rate', '50']).status).toBe(0)
})

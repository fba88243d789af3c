// Ours against the alternatives. A row is printed only once the outputs agree.
import { deepStrictEqual, ok } from 'node:assert'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { compile } from '../alternatives/compile.js'
import { compareTokens } from '../alternatives/tokenizer.js'
import { benchFile, BIN, command, race, step, watcher } from '../contenders.js'
import { duration, megabytes, sections, table, times, verdict } from '../format.js'
import { makeProject } from '../project.js'

/** Between saves, as between a person's, the watcher goes idle. */
const PAUSE_MS = 60

function comparisons(title) {
  const row = table(title, 'work', 'ours', 'alternative', 'ratio', 'goal', 'peak memory, ours / theirs')
  return (work, ours, theirs, goal) => {
    const ratio = theirs.time / ours.time
    const memory = `${megabytes(ours.peak)} / ${megabytes(theirs.peak)}`
    const met = goal ? verdict(`${goal}x`, ratio >= goal) : ''
    row(work, duration(ours.time), duration(theirs.time), times(ratio), met, memory)
  }
}

function checkSame(work, ours, theirs) {
  ok(ours.output === theirs.output, `${work}: the outputs differ.`)
}

/** The report for people must give the figures that tokenizing both prompts whole does. */
function checkBreak(report, { shared, after }) {
  const expected = `breaks at token ${shared.toLocaleString('en')} of ${after.toLocaleString('en')}`
  ok(report.includes(expected), `Expected "${expected}" in:\n${report}`)
}

/** A directory with 40 sections as `before`, and as `prompts` with one of them edited. */
function editedProject(options) {
  const { cwd, folder, save } = makeProject(options, { count: 40 })
  cpSync(folder, join(cwd, 'before'), { recursive: true })
  save(0)
  return cwd
}

export async function build(options) {
  const report = comparisons('`build`, whole process, against a plain script')
  for (const count of [40, 1000]) {
    const { cwd } = makeProject(options, { count })
    const programs = [
      [BIN, 'build'],
      [benchFile('alternatives/build.js'), 'prompts', '--async'],
      [benchFile('alternatives/build.js'), 'prompts'],
      [benchFile('empty.cjs')],
    ]
    const [ours, awaiting, blocking, node] = await race(
      programs.map(args => command(cwd, args)),
      options.rounds,
    )
    for (const [reads, theirs] of Object.entries({ async: awaiting, synchronous: blocking })) {
      checkSame('build', ours, theirs)
      report(`${sections(count)}; ${reads} reads (Node alone: ${duration(node.time)})`, ours, theirs, 2)
    }
  }
}

export async function start(options) {
  const row = table(
    "Whole process on 40 sections, against bare Node's start",
    'work',
    'ours',
    'Node alone',
    'ratio',
    'goal',
  )
  const cwd = editedProject(options)
  const works = [['lint'], ['explain'], ['diff', 'before', 'prompts']]
  const programs = [[benchFile('empty.cjs')], ...works.map(args => [BIN, ...args])]
  const [node, ...results] = await race(
    programs.map(args => command(cwd, args)),
    options.rounds,
  )
  results.forEach(({ time }, index) => {
    const ratio = time / node.time
    row(
      works[index][0],
      duration(time),
      duration(node.time),
      times(ratio),
      verdict('at most 3.5x', ratio <= 3.5),
    )
  })
}

export async function diff(options) {
  const report = comparisons('`diff`, whole process, against that script with `tokenizers`')
  const cwd = editedProject(options)
  const programs = [[BIN, 'diff'], [benchFile('alternatives/diff.js')]]
  const contenders = programs.map(args => command(cwd, [...args, 'before', 'prompts']))
  const [ours, theirs] = await race(contenders, options.rounds)
  checkBreak(ours.output, JSON.parse(theirs.output))
  const json = command(cwd, [BIN, 'diff', 'before', 'prompts', '--format', 'json']).finish().output
  const { before, after, shared } = JSON.parse(json).scopes[0].tokens
  deepStrictEqual({ before, after, shared }, JSON.parse(theirs.output))
  report(sections(40), ours, theirs, 2)
}

export async function watch(options) {
  const report = comparisons('`watch`, from save to report, against tokenizing the prompt whole')
  for (const [count, goal] of [
    [40, 2],
    [1000, 20],
  ]) {
    const { cwd, folder, input, fileAt } = makeProject(options, { count })
    const watching = await watcher(cwd, fileAt)
    const paced = {
      sample: () => sleep(PAUSE_MS).then(watching.sample),
      async finish() {
        const before = await compile(folder)
        await watching.sample()
        return { ...(await watching.finish()), expected: await compareTokens(before, await compile(folder)) }
      },
    }
    const whole = await step('tokenizer', 'whole', { input, folder })
    const [ours, theirs] = await race([paced, whole], options.rounds)
    checkBreak(ours.output, ours.expected)
    report(sections(count), ours, theirs, goal)
  }
}

export async function library(options) {
  const report = comparisons('Library step: `assemble`, then `renderPrompt`, with 40 sections and 19 tools')
  const { input } = makeProject(options, { count: 40 })
  const templates = { dotprompt: 'dotprompt', langchain: 'LangChain' }
  const cases = [
    ['nothing changes', {}, 20, templates],
    ['one value changes', { changing: true }, 5, templates],
    ['one value changes, `toRequest` in place of `renderPrompt`', { changing: true, toRequest: true }, 5],
    ['nothing changes, `tools` read', { readsTools: true }],
    ['one value changes, `tools` read', { changing: true, readsTools: true }],
  ]
  for (const [work, variant, goal, others] of cases) {
    const labels = { harness: 'Harness', ...others }
    const contenders = []
    for (const name of ['ours', ...Object.keys(labels)])
      contenders.push(await step('library', name, { input, ...variant }))
    const [ours, ...theirs] = await race(contenders, options.rounds)
    Object.values(labels).forEach((label, index) => {
      checkSame(`${work}, ${label}`, ours, theirs[index])
      report(`${work}; ${label}`, ours, theirs[index], index === 0 ? goal : undefined)
    })
  }
}

export async function template(options) {
  const report = comparisons(
    '`render` of 32 KB with 50 conditions and a list of 20, against precompiled Handlebars',
  )
  const { input } = makeProject(options, { count: 40 })
  for (const typed of [false, true]) {
    const contenders = [
      await step('template', 'ours', { input, typed }),
      await step('template', 'handlebars', { input }),
    ]
    const [ours, theirs] = await race(contenders, options.rounds)
    checkSame('template', ours, theirs)
    report(typed ? 'every value checked against a type' : 'no declared types', ours, theirs, 2)
  }
}

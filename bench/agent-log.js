// A seeded log of agents at work on Anthropic's API, for the benchmark and the tests.
import { createHash } from 'node:crypto'

const WORDS =
  `the a of to and in is that for with file test run build value error read write list check change return
  function module request cache order user branch commit line path result before after when each first never`.split(
    /\s+/,
  )
const MARKER = { type: 'ephemeral' }
const START = Date.UTC(2026, 10, 2, 9)
const LIFETIME = 5 * 60_000

function seeded(seed) {
  const below = count =>
    Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count)
  const sentence = () => Array.from({ length: 6 + below(9) }, () => WORDS[below(WORDS.length)]).join(' ')
  const prose = lines => Array.from({ length: lines }, () => `${sentence()}.`).join('\n')
  return { below, prose }
}

/** Anthropic's cache in brief, written apart from the simulator. A token is four and a half characters. */
function provider() {
  const stored = new Map()
  return ({ model, tools, system, messages }, time) => {
    const hash = createHash('sha1').update(model)
    let tokens = 0
    const ends = [...tools, ...system, ...messages.flatMap(({ content }) => content)].map(
      ({ cache_control, ...block }) => {
        const text = JSON.stringify(block)
        tokens += Math.ceil(text.length / 4.5)
        return { key: hash.update(text).copy().digest('hex'), tokens, marked: !!cache_control }
      },
    )
    const isSeen = at => ends.slice(at, at + 20).some(({ marked }) => marked)
    const hit = ends.findLast(({ key }, at) => time - stored.get(key) <= LIFETIME && isSeen(at))
    const marked = ends.filter(end => end.marked && end.tokens >= 1024)
    for (const { key } of [...marked, hit ?? {}]) stored.set(key, time)
    const read = hit?.tokens ?? 0
    const written = Math.max(0, (marked.at(-1)?.tokens ?? 0) - read)
    return {
      input_tokens: tokens - read - written + 3,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
    }
  }
}

/** One user's requests, each with the seconds that pass before it. */
function* conversation(habit, { turns, resultLines, tools, rules }, { below, prose }, clock) {
  const text = (role, words) => ({ role, content: [{ type: 'text', text: words }] })
  const mark = blocks =>
    habit === 'no-marker' ? blocks : blocks.with(-1, { ...blocks.at(-1), cache_control: MARKER })
  const request = (system, messages, model = 'claude-sonnet-4-5', offered = tools) => ({
    model,
    max_tokens: 1024,
    tools: offered,
    system: mark([{ type: 'text', text: system }]),
    messages: messages.with(-1, { ...messages.at(-1), content: mark(messages.at(-1).content) }),
  })
  let history = [text('user', prose(2))]
  for (let turn = 0; turn < turns; turn++) {
    const isMiddle = turn === turns >> 1
    const now = habit === 'clock' ? `Time: ${new Date(clock()).toISOString()}\n` : ''
    const model = habit === 'model' && turn >= turns >> 1 ? 'claude-sonnet-4-6' : undefined
    const order = habit === 'tool-order' && turn > 0 ? tools.toSorted(() => below(3) - 1) : tools
    if (habit === 'fork' && isMiddle) history = [...history.slice(0, -3), text('user', prose(2))]
    const body = request(
      `You are a coding agent.\n${now}${rules}`,
      habit === 'window' ? history.slice(-5) : history,
      model,
      order,
    )
    yield [habit === 'pause' && isMiddle ? 420 : 5 + below(40), body]
    if (habit === 'retry' && isMiddle) yield [2, body]
    if (habit === 'sub-agent' && isMiddle)
      yield [1, request(`You search files.\n${prose(120)}`, [text('user', prose(2))])]
    const id = `toolu_${below(1e9)}`
    const call = {
      type: 'tool_use',
      id,
      name: tools[below(tools.length)].name,
      input: { path: `src/${below(999)}.js` },
    }
    const result = {
      type: 'tool_result',
      tool_use_id: id,
      content: prose(1 + resultLines / 2 + below(resultLines)),
    }
    history = history.concat(
      turn % 4 === 3
        ? [text('assistant', prose(3)), text('user', 'Go on.')]
        : [
            { role: 'assistant', content: [{ type: 'text', text: prose(1) }, call] },
            { role: 'user', content: [result] },
          ],
    )
  }
}

/**
 * Yields `{ time, url, request, usage }` in the order of time. Each conversation has the next of the `habits`:
 * healthy, retry, sub-agent, fork, clock, tool-order, window, pause, no-marker or model.
 */
export function* agentLog({
  seed = 1,
  conversations = 6,
  atOnce = 6,
  habits = ['healthy'],
  turns = 8,
  resultLines = 20,
  ruleLines = 120,
  withUsage = true,
} = {}) {
  const random = seeded(seed)
  const tools = ['bash', 'edit', 'find', 'grep', 'list', 'read', 'test', 'write'].map(name => ({
    name,
    description: random.prose(ruleLines / 30),
    input_schema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  }))
  const shape = { turns, resultLines, tools, rules: random.prose(ruleLines) }
  const usageOf = provider()
  const waiting = []
  let [now, started] = [START, 0]
  const advance = steps => {
    const [seconds, request] = steps.next().value ?? []
    if (request) waiting.push({ at: now + seconds * 1000 + random.below(1000), request, steps })
  }
  while (started < conversations || waiting.length > 0) {
    while (started < conversations && waiting.length < atOnce) {
      now += 1
      advance(conversation(habits[started++ % habits.length], shape, random, () => now))
    }
    const { at, request, steps } = waiting.sort((a, b) => b.at - a.at).pop()
    now = at
    const usage = withUsage ? usageOf(request, now) : undefined
    yield { time: new Date(now).toISOString(), url: 'https://api.anthropic.com/v1/messages', request, usage }
    advance(steps)
  }
}

import { gzipSync } from 'node:zlib'
import { expect, it } from 'vitest'
import { readUsage } from '../../src/providers/usage.js'
import { project, run } from '../helpers.js'
import { lines, report, request, RULES } from './helpers.js'

const SECRET = 'hush-hush'
const URL = `https://api.anthropic.com/v1/messages?key=${SECRET}`
const HEADERS = { 'x-api-key': SECRET }
const json = JSON.stringify
const base64 = data => Buffer.from(data).toString('base64')
const events = (...all) => all.map(event => `event: e\ndata: ${json(event)}\n\n`).join('')

/** Two steps of a conversation of that name, ten minutes apart. */
function twoCalls(name) {
  return [0, 1].map(turn => {
    const usage = { input_tokens: 5, cache_read_input_tokens: 100 * turn, cache_creation_input_tokens: 1900 }
    const time = new Date(Date.UTC(2026, 0, 1, 0, 10 * turn))
    const body = request(`${name}. `.repeat(5000 / name.length), turn, name)
    return {
      id: `${name}-${turn}`,
      time,
      body,
      usage,
      answer: json({ usage }),
      stream: events({ message: { usage } }, { usage: { output_tokens: 9 } }),
    }
  })
}

const yaml = (top, items) => `---\n${top}:\n${items.join('')}`
const FORMATS = {
  own: calls => lines(calls.map(({ time, body, usage }) => ({ time, url: URL, request: body, usage }))),
  trace: calls =>
    lines(
      calls.map(({ time, body, stream }) => ({
        request: { timestamp: time / 1000, url: URL, headers: HEADERS, body },
        response: { status_code: 200, body_raw: stream },
      })),
    ),
  har: calls =>
    `\ufeff${json(
      {
        log: {
          entries: calls.toReversed().map(({ time, body, stream }) => ({
            startedDateTime: time,
            request: {
              url: URL,
              headers: [{ name: 'cookie', value: SECRET }],
              postData: { text: json(body) },
            },
            response: { status: 200, content: { encoding: 'base64', text: base64(stream) } },
          })),
        },
      },
      null,
      2,
    )}`,
  bedrock: calls =>
    gzipSync(
      lines(
        calls.map(({ time, body, usage }) => ({
          timestamp: time,
          modelId: 'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
          input: { inputBodyJson: { ...body, model: undefined } },
          output: { outputBodyJson: [{ message: { usage } }, { type: 'message_stop' }] },
        })),
      ),
    ),
  litellm: calls =>
    lines(
      calls.map(({ time, body, usage }) => ({
        startTime: time / 1000,
        model: body.model,
        messages: [{ role: 'system', content: body.system }, ...body.messages],
        model_parameters: { extra_headers: HEADERS },
        metadata: {
          usage_object: {
            ...usage,
            input_tokens: undefined,
            prompt_tokens: 1905 + usage.cache_read_input_tokens,
          },
        },
      })),
    ),
  helicone: calls =>
    json(
      calls.map(({ time, body, usage }) => ({
        request_created_at: time.toISOString().replace('T', ' ').slice(0, -1),
        target_url: URL,
        request_body: body,
        prompt_tokens: '5',
        prompt_cache_read_tokens: usage.cache_read_input_tokens,
        prompt_cache_write_tokens: 1900,
      })),
    ),
  python: calls =>
    yaml(
      'interactions',
      calls.map(
        ({ time, body, answer }) => `- request:
    uri: ${URL}
    headers: ${json(HEADERS)}
    body: '${json(body)}'
  response:
    status: {code: 200}
    headers: {Date: ['${time.toUTCString()}']}
    body:
      string: !!binary ${base64(gzipSync(answer))}\n`,
      ),
    ),
  ruby: calls =>
    yaml(
      'http_interactions',
      calls.map(
        ({ time, body, answer }) => `- request:
    uri: ${URL}
    body: {base64_string: ${base64(json(body))}}
  response:
    body:
      string: !binary |-
        ${base64(answer)}
  recorded_at: ${time.toUTCString()}\n`,
      ),
    ),
}
const UNTIMED = {
  pydantic: calls =>
    yaml(
      'interactions',
      calls.map(
        ({ body, answer }) =>
          `- request: {uri: '${URL}', parsed_body: ${json(body)}}\n  response: {parsed_body: ${answer}}\n`,
      ),
    ),
  rig: calls =>
    calls
      .map(
        ({ body, answer }) =>
          `when:\n  path: /v1/messages\n  body: '${json(body)}'\nthen:\n  status: 200\n  body: '${answer}'\n`,
      )
      .join('---\n'),
}

it('reads each format by its content, and shows no header or query of any', () => {
  const all = Object.entries({ ...FORMATS, ...UNTIMED })
  const dir = project(Object.fromEntries(all.map(([name, write]) => [name, write(twoCalls(name))])))
  const replay = (...flags) => run(dir, ['replay', ...all.map(([name]) => name), ...flags])
  const { stdout, stderr } = replay('--calls')
  expect(stderr).toBe('')
  const calls = stdout
    .trim()
    .split('\n')
    .map(line => JSON.parse(line))
  for (const [name] of all) {
    expect(
      calls.filter(({ file }) => file === name),
      name,
    ).toMatchObject([
      { tokens: { input: 1905, read: 0, written: 1900 } },
      {
        tokens: { input: 2005, read: 100 },
        continues: { file: name },
        causes: [{ cause: name in FORMATS ? 'expired' : 'unexplained' }],
      },
    ])
  }
  for (const output of [
    stdout,
    ...['pretty', 'markdown', 'json', 'html'].map(format => replay('--format', format).stdout),
  ])
    expect(output).toSatisfy(text => text.includes('expired') && !text.includes(SECRET))
})

it("joins a batch's requests with their results, and reads CSV", () => {
  const [a, b, c] = ['first', 'second', 'third'].map(twoCalls)
  const found = report({
    'a-out': lines(a.map(({ id, usage }) => ({ custom_id: id, result: { message: { usage } } }))),
    'a-in': { requests: a.map(({ id, body }) => ({ custom_id: id, params: body })) },
    'b-in': lines(b.map(({ id, body }) => ({ custom_id: id, url: '/v1/chat/completions', body }))),
    'b-out': lines(
      b.map(({ id }, turn) => ({
        custom_id: id,
        response: {
          status_code: turn ? 500 : 200,
          body: { usage: { prompt_tokens: 90, prompt_tokens_details: { cached_tokens: 7 } } },
        },
      })),
    ),
    csv: `request_created_at,request_body,prompt_tokens\r\n${c.map(({ time, body }) => `${json(time)},"${json(body).replaceAll('"', '""')}",9\r\n`).join('')}`,
  })
  expect(found).toMatchObject({ calls: 5, simulated: 2, ignored: 1, skipped: 0, tokens: { read: 107 } })
})

it('suggests the --map for an unknown shape, which then reads it', () => {
  const log = lines(
    twoCalls('odd').map(({ time, body, answer }) => ({
      ts: +time,
      data: { 'http.body': json(body), out: answer },
      headers: HEADERS,
    })),
  )
  const { status, stderr } = run(project({ log }), ['replay', 'log'])
  const map = /--map (\S+)/.exec(stderr)[1]
  expect([status, map]).toEqual([1, 'request=data.http.body,usage=data.out.usage,time=ts'])
  expect(report({ log }, '--map', map)).toMatchObject({
    tokens: { input: 3910 },
    causes: [{ cause: 'expired' }],
  })
})

it('counts and names broken lines, leaves out other traffic, and goes on', () => {
  const [first, second] = FORMATS.own(twoCalls('kept')).split('\n')
  const deep = `{"messages":[{"role":"user","content":[${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}]}]}`
  const counting = json({
    url: 'https://api.anthropic.com/v1/messages/count_tokens',
    request: request(RULES, 0),
  })
  const log = [`${SECRET}"}`, first, '', '{"level":"info"}', counting, deep, second, first.slice(0, 99)].join(
    '\r\n',
  )
  const found = report({ log })
  expect(found).toMatchObject({ calls: 2, skipped: 4, ignored: 1 })
  expect(found.faults.map(({ line }) => line).sort()).toEqual([1, 4, 6, 8])
  expect(json(found)).not.toContain(SECRET)
  expect(report({ log: gzipSync(`${first}\n${second}\n`).subarray(0, -4) })).toMatchObject({
    calls: 2,
    skipped: 1,
  })
})

it('reads a call whose types are objects that cannot become text', () => {
  const type = { toString: 1 }
  const messages = [{ role: 'user', content: [{ type, text: 'Hi', encrypted_content: type }] }]
  const calls = ['claude-sonnet-4-5', 'gpt-5'].map(model =>
    json({ model, anthropic_version: type, tools: [{ type, name: 'a' }], messages }),
  )
  expect(report({ log: calls.join('\n') })).toMatchObject({ calls: 2, skipped: 0 })
})

it('skips a call whose tool results nest too deeply', () => {
  const content = `${'[{"type":"tool_result","content":'.repeat(50_000)}"x"${'}]'.repeat(50_000)}`
  const deep = `{"model":"claude-sonnet-4-5","system":"s","messages":[{"role":"user","content":${content}}]}\n`
  expect(report({ log: deep + FORMATS.own(twoCalls('kept')) })).toMatchObject({
    calls: 2,
    faults: [{ line: 1, reason: 'nested too deeply' }],
  })
})

it.each([
  ['Dear diary', 'no log of calls'],
  ['{\n "log": {\n  "entries": [],,\n }\n}', 'not valid JSON at line 3'],
  [Buffer.from('\ufeff{"request":{}}\n', 'utf16le'), 'not UTF-8'],
  ['interactions: &a\n- *a\n', 'expand too far'],
])('refuses what is no log, with the cause (%#)', (log, cause) => {
  expect(run(project({ log }), ['replay', 'log'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(cause),
  })
})

it.each([
  ['Converse', { inputTokens: 10, cacheReadInputTokens: 60, cacheWriteInputTokens: 30 }, 30],
  [
    'Responses',
    events(
      { response: { usage: null } },
      {
        response: {
          usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 } },
        },
      },
    ),
    30,
  ],
  [
    'Chat',
    `${events({ text: '"usage":{"prompt_tokens":1}' }, { usage: { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 60 } } })}data: [DONE]`,
    0,
  ],
  ['DeepSeek', { usage: { prompt_tokens: 100, prompt_cache_hit_tokens: 60 } }, 0],
  [
    'Gemini',
    [
      { usageMetadata: { promptTokenCount: 90 } },
      { usageMetadata: { promptTokenCount: 100, cachedContentTokenCount: 60 } },
    ],
    0,
  ],
  [
    "Bedrock's frames",
    `\0\x01event{"bytes":"${base64(json({ message: { usage: { input_tokens: 40, cache_read_input_tokens: 60 } } }))}"}\x07`,
    0,
  ],
])('reads the usage of %s', (_, answer, written) => {
  expect(readUsage(answer)).toMatchObject({ input: 100, read: 60, written })
})

it('numbers entries through a log whose lines are lists', () => {
  const page = (...turns) => turns.map(turn => request(RULES, turn))
  const dir = project({ 'pages.jsonl': lines([page(0, 1), page(2, 3)]) })
  const calls = run(dir, ['replay', 'pages.jsonl', '--calls']).stdout.trim().split('\n')
  expect(calls.map(call => JSON.parse(call).entry)).toEqual([1, 2, 3, 4])
})

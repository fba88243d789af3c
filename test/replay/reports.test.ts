import { expect, it } from 'vitest'
import { project, run } from '../helpers.js'
import { lines, report, request, RULES } from './helpers.js'

/** A conversation for each pair, whose system prompt goes from one text to the other. */
const logOf = pairs =>
  lines(
    pairs.flatMap((pair, index) =>
      pair.map((system, turn) => ({
        ...request(system, turn, `topic ${index}`),
        model: `claude-sonnet-4-5-2025010${index}`,
      })),
    ),
  )

it('keeps credentials out of every format, and logged text inert', () => {
  const both = write => ['1', '2'].map(digit => `${write(digit)}\n${RULES}`)
  const log = logOf([
    both(digit => `One.\nKey sk-ant-api03-${digit.repeat(12)}SECRET${'x'.repeat(30)} here`),
    both(digit => `Two.\nSee https://a.example/b?sig=SECRET&n=${digit} now`),
    both(digit => `Three.\nCookie: SECRET; n=${digit}`),
    both(digit => `Four.\nThe password is SECRET ${digit}`),
    both(digit => `Five.\n\x1b[2J<img src=x>\` ${digit}`),
  ])
  const dir = project({ log })
  const replay = (...flags) => run(dir, ['replay', 'log', ...flags]).stdout
  const [pretty, markdown, json, html] = ['pretty', 'markdown', 'json', 'html'].map(format =>
    replay('--format', format),
  )
  expect(JSON.parse(json).causes).toHaveLength(5)
  for (const output of [pretty, markdown, json, html]) {
    expect(output).toContain('img src=x')
    expect(output).toSatisfy(text => !text.includes('SECRET') && !text.includes('\x1b'))
  }
  expect(markdown).toContain('``<U+001B>[2J<img src=x>` 1``')
  expect(html).not.toMatch(/<(img|script|link)|url\(/)
  expect(replay('--format', 'html', '--no-text')).not.toContain('img src')
})

it('names the line and variable of each break, through blocks, loops and partials', () => {
  const prompts = {
    'prompts/a.md': [
      'You are {{#if interactive}}an interactive{{else}}an autonomous{{/if}} agent.',
      '  {{> _env}}',
      '{{#each skills as |skill|}}',
      '- {{skill.name}}: {{skill.about}}',
      '{{/each}}',
      'Keep your answers short, please.',
      '{{#if plan}}',
      'Change nothing for now.',
      '{{/if}}',
      '# Memory',
      '{{memory}}',
    ].join('\n'),
    'prompts/_env.md': 'Folder: {{cwd}}\nTime: {{now}}',
    'prompts/b.md': RULES,
  }
  const usual = {
    kind: 'an interactive',
    now: '14:02',
    about: 'Reads files.',
    short: 'short',
    plan: '',
    memory: 'Likes tea.',
  }
  const render = values => {
    const { kind, now, about, short, plan, memory } = { ...usual, ...values }
    const skills = `- edit: Edits.\n- read: ${about}\n`
    const notes = `${'A note.\n\n'.repeat(400)}${memory}`
    return `You are ${kind} agent.\n  Folder: /a\n  Time: ${now}\n${skills}Keep your answers ${short}, please.\n${plan}# Memory\n${notes}\n\n${RULES}`
  }
  const changes = [
    { kind: 'an autonomous' },
    { now: '14:02:30' },
    { about: 'Reads files.\nAll of them.' },
    { about: 'Reads files.\n- zip: Packs files.' },
    { short: 'brief' },
    { plan: 'Change nothing for now.\n' },
    { memory: 'Likes coffee.' },
  ]
  const log = logOf([
    ...changes.map(change => [render(), render(change)]),
    [`From code 1.\n\n${render()}`, `From code 2.\n\n${render()}`],
  ])
  const { causes } = report({ log, ...prompts }, '--prompts', 'prompts')
  const sources = causes
    .toSorted((a, b) => a.example.line - b.example.line)
    .map(({ source }) => source && Object.values(source).join(' '))
  expect(sources).toEqual([
    'prompts/a.md 1 15 interactive',
    'prompts/_env.md 2 7 now',
    'prompts/a.md 4 19 skills [].about',
    'prompts/a.md 3 9 skills',
    'prompts/a.md 6 19 ',
    'prompts/a.md 7 7 plan',
    'prompts/a.md 11 1 memory',
    undefined,
  ])
})

it('names a value that holds the character which ends its section', () => {
  const log = logOf([['353', '463'].map(ms => `The time is 09:28.${ms}Z.\n\n${RULES}`)])
  const prompts = { 'prompts/a.md': 'The time is {{now}}.', 'prompts/b.md': RULES }
  expect(report({ log, ...prompts }, '--prompts', 'prompts').causes).toMatchObject([
    { source: { file: 'prompts/a.md', variable: 'now' } },
  ])
})

it('says when the difference is hidden, and when no template has the text', () => {
  const calls = [0, 1].map(n => ({
    request: request(`Work for ${'9f8e7d6c'.repeat(4)}${n} today.\n${RULES}`, n),
  }))
  const dir = project({ 'calls.jsonl': lines(calls), 'prompts/a.md': 'Another prompt.' })
  const said = run(dir, ['replay', 'calls.jsonl', '--prompts', 'prompts']).stdout.replace(/\s+/g, ' ')
  expect(said).toContain('The difference is in the hidden part')
  expect(said).toContain('No template in prompts matches')
})

// Folders that use the whole format and compile, and values for them.
import * as fc from 'fast-check'

const HOSTILE = [
  '`${process.exit(3)}`',
  '"\'\\ \\u0041 \\',
  '*/ // </script> <!--',
  '\u2028\u2029\u202e\u200b\u0085',
  '😀 é 中',
  '$& $1 $`',
  'process.env.NODE_ENV import.meta.url',
  '//# sourceMappingURL=x',
]
const SCOPES = ['a', 'a/b', 'constructor', '404']
const TESTS = [
  'flag',
  'not flag and loose',
  'mode == "plan"',
  'mode != "it\'s" or tool:edit',
  'tool:read',
  'user.admin',
  'skills',
]
const TAGS = [
  ...['{{name}}', '{{now}}', '{{mode}}', '{{user.name}}', '{{data}}', '{{tool:edit}}', '{{ranks.length}}'],
  '{{#each skills as |skill| where skill.on}}{{@number}}. {{skill.name}}\n{{else}}none{{/each}}',
  '{{#each ranks as |rank|}}{{rank.label}}{{/each}}',
  '{{#each @tools as |tool|}}{{tool.name}} {{/each}}',
  ...['{{! UNSENT }}', '\n{{!-- UNSENT }}\nUNSENT --}}\n', ' {{~! UNSENT ~}} ', '{{!--~}}', '{{!~}} '],
  '{{> _card who=user word="Hi"}}',
  '{{#raw}}{{! raw }} {{ x }}{{/raw}}',
]

const pick = (...choices) => fc.constantFrom(...choices)
const some = (arbitrary, maxLength) => fc.array(arbitrary, { minLength: 1, maxLength })
const join = (arbitrary, most) => some(arbitrary, most).map(parts => parts.join(''))
const keys = (required, optional) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) })
const prose = fc.oneof(pick(...HOSTILE), pick('word ', '\n', '\n\n', '  ', 'Some more words. '))

function template(partials, depth = 2) {
  const inner = depth > 0 && template(partials, depth - 1)
  const block =
    inner &&
    fc
      .tuple(pick(...TESTS), inner, inner, pick('', '\n'), pick('', '~'))
      .map(([test, yes, no, end, tilde]) => `{{#if ${test}${tilde}}}${end}${yes}{{else}}${no}${end}{{/if}}`)
  const includes = partials.flatMap(name => [`{{> ${name}}}`, `\n  {{> ${name}}}\n`])
  return join(fc.oneof(prose, pick(...TAGS, ...includes), block || prose), 4)
}

const text = template(['_parts/one', '_two'])
const common = {
  scope: fc.subarray(SCOPES, { minLength: 1 }),
  when: fc.oneof(pick(...TESTS), pick({ mode: ['plan', "it's"] }, { flag: true, loose: 'x' })),
  unless: pick('loose', 'user.admin'),
  interpolate: pick(true, true, true, false),
}

function file([front, body]) {
  const lines = Object.entries(front).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
  // What is literal is sent.
  const kept = front.interpolate === false ? text => text.replaceAll('UNSENT', 'sent') : text => text
  return kept(`---\n${lines.join('')}---\n${body}.\n`)
}

const section = fc.tuple(
  keys(
    { order: pick(1, 2, -0.5, 'persona') },
    {
      ...common,
      kind: pick('section', 'section', 'context'),
      priority: pick(1, 5, 20),
      cacheable: fc.boolean(),
      requires: pick('edit', ['read', 'edit']),
    },
  ),
  text,
)
const parameters = text.map(description => ({
  type: 'object',
  properties: { path: { type: 'string', description }, ['__proto__']: { enum: [1, null, 'x'] } },
}))
const tool = fc.tuple(
  keys({ kind: pick('tool'), parameters }, { ...common, when: pick('flag'), strict: fc.boolean() }),
  text,
)
const settings = keys(
  {},
  {
    model: pick('claude-sonnet-4-5', 'gpt-5'),
    cache: pick({ ttl: '1h' }, { minTokens: 1 }),
    contextHeader: prose.map(each => `Now ${each.replaceAll('\n', '')}.`),
    toolOrder: pick(['read', '<unlisted-tools>']),
    scopes: keys({}, { a: pick({ hideTools: ['read'] }, { context: false }, { vars: { name: 'Scoped' } }) }),
  },
)
const VARIABLES = {
  flag: { type: 'boolean', default: true, description: 'UNSENT' },
  mode: { enum: ['default', 'plan', "it's"], example: 'plan' },
  now: { changes: 'turn', example: 'UNSENT' },
  skills: { sortBy: 'name', items: { properties: { name: { type: 'string' }, on: {} } }, optional: true },
  ranks: { sortBy: 'rank' },
  data: { format: 'json' },
  spare: { default: 'UNSENT' },
}
const budget = pick({}, { maxBytes: 12_000 }, { maxTokens: 5000, tokenizer: 'claude' })

export const folders = fc
  .tuple(some(section, 8), some(tool, 3), template([]), template(['_parts/one']), settings, budget, prose)
  .map(([sections, tools, one, two, settings, budget, value]) => ({
    ...Object.fromEntries(sections.map((each, at) => [`${at % 3 ? 'base' : 'top'}/s${at}.md`, file(each)])),
    ...Object.fromEntries(tools.map((each, at) => [`top/t${at}.md`, file(each)])),
    'base/who.md': file([{ order: 3, description: 'UNSENT' }, 'UNSENT']),
    'top/who.md': `I am {{name}}.`,
    'top/whole.md': file([{ complete: true, scope: '404', when: 'loose' }, 'Only {{name}}']),
    'top/shadow.md': file([{ name: 'who', scope: SCOPES, when: 'flag' }, 'Another']),
    'top/filler.md': file([{ order: 9, priority: 0 }, 'Filler words. '.repeat(2000)]),
    'base/_parts/one.md': `${one}.`,
    'base/_two.md': `${two}.`,
    'base/_card.md': '{{word}} {{who.name}}',
    'base/_notes.md': 'UNSENT',
    'base/x.tools.json': `[{"name":"edit","description":${JSON.stringify(`{{! ${value}}}`)},"parameters":
      {"type":"object","properties":{"z":{},"404":{},"2":{},"__proto__":{"type":"string"}}}},
      {"name":"read","parameters":{"type":"object"}}]`,
    'base/dsh-prompt.json': { variables: VARIABLES, ...settings, ...budget },
    'top/dsh-prompt.json': { extends: ['../base'] },
    'top/vars.json': `{"name":${JSON.stringify(value)},"loose":"","password":"UNSENT",
      "user":{"name":"Ada","admin":true,"key":"UNSENT"},"data":{"9":1.10,"1":[${JSON.stringify(value)}]},
      "ranks":[{"rank":2,"label":"b","key":"UNSENT"},{"rank":1,"label":"a"}]}`,
  }))

export const values = keys(
  { mode: pick('default', 'plan', "it's"), now: prose },
  {
    flag: fc.boolean(),
    loose: pick('x', 'no'),
    name: prose,
    skills: fc.array(fc.record({ name: prose, on: fc.boolean() }), { maxLength: 3 }),
    user: pick({ name: 'Bo' }),
  },
)

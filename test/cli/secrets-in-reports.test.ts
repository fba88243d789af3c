import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { project, run, write } from '../helpers.js'

const KEY = `sk-${'cd32ce64'.repeat(4)}`
const request = (system, content = 'Hi.') => ({
  model: 'claude-opus-5',
  system,
  messages: [{ role: 'user', content }],
})

/** What `diff` prints in every format. */
function reports(dir, ...args) {
  const results = ['pretty', 'markdown', 'json'].map(format =>
    run(dir, ['diff', ...args, '--format', format]),
  )
  expect(results.map(({ status }) => status)).toEqual([0, 0, 0])
  return results.map(({ stdout, stderr }) => stdout + stderr).join('')
}

it("hides a key in a section's own text, whether it is added or removed", () => {
  const dir = project({ 'a/x.md': 'Hello.', 'b/x.md': `Hello. Key ${KEY}` })
  for (const shown of [reports(dir, 'a', 'b'), reports(dir, 'b', 'a')]) {
    expect(shown).toContain('Hello. Key (hidden credential 1)')
    expect(shown).not.toContain('cd32')
  }
})

it.each(['api_token', 'secret_key', 'db_pass', 'password_prod', 'openai_key'])(
  'hides the value of %s',
  name => {
    const dir = project({ 'v1.md': `Use {{${name}}} once`, 'v2.md': `Use {{${name}}} twice` })
    const shown = reports(dir, 'v1.md', 'v2.md', '--var', `${name}=sunshine`)
    expect(shown).toContain('+ Use (hidden credential 1) twice')
    expect(shown).not.toContain('sunshine')
  },
)

it('hides the earlier value too, in a version that does not say where values stand', () => {
  const dir = project({ 'prompts/a.md': 'Log in with {{db_password}} today.' })
  for (const [file, format] of Object.entries({
    'old.txt': 'text',
    'saved.json': 'json',
    'sent.json': 'anthropic',
  })) {
    run(dir, ['build', '--var', 'db_password=moon light', '--format', format, '--out', file])
    const shown = reports(dir, file, 'prompts', '--var', 'db_password=sunshine')
    expect(shown).toContain('+ Log in with (hidden credential 2) today.')
    expect(shown).not.toMatch(/moon|light|sun/)
    expect(reports(dir, file, 'prompts', '--var', 'db_password=moon light')).toContain('No change')
  }
  write(dir, { 'prompts/a.md': 'Now sign in using {{db_password}} today.' })
  expect(reports(dir, 'saved.json', 'prompts', '--var', 'db_password=sunshine')).not.toContain('moon')
  write(dir, { 'prompts/a.md': 'Log in with {{db_password}} today.\nThen work.' })
  expect(reports(dir, 'saved.json', 'prompts', '--var', 'db_password=moon light')).not.toContain('moon')
})

it('hides a password that only the text around it gives away', () => {
  const text = 'postgres://app:{{pw}}@db.internal/'
  const dir = project({ 'a/x.md': `${text}one`, 'b/x.md': `${text}two` })
  expect(reports(dir, 'a', 'b', '--var', 'pw=sunshine')).not.toContain('sunshine')
})

it('hides the token at a break when the secret is in a section that did not change', () => {
  const dir = project({ 'a/1.md': 'Hello', 'a/2.md': '{{pin_password}}', 'b/2.md': '{{pin_password}}' })
  const shown = reports(dir, 'a', 'b', '--var', 'pin_password=sunshine')
  expect(shown).toContain('(hidden) → (hidden)')
  expect(shown).not.toContain('sun')
})

it.each([
  'DB_PASSWORD=Zq81mTr4vx',
  'password  = "ab$1(;Zq81mTr4vx"',
  '{"apiKey": "Zq81mTr4vx"}',
  `Authorization: Bearer ${'Zq81'.repeat(8)}`,
])('hides %s in a captured message', text => {
  const dir = project({ 'a.json': request('Be brief.'), 'b.json': request('Be brief.', text) })
  const shown = reports(dir, 'a.json', 'b.json')
  expect(shown).toContain('(hidden credential 1)')
  expect(shown).not.toContain('Zq81')
})

it("keeps a key out of explain's headings and import's file names", () => {
  const dir = project({ 'big.md': `# Key ${KEY}\n\nOne.\n\n# Other\n\nTwo.` })
  expect(run(dir, ['explain', 'big.md', '--json']).stdout).toMatch(/"Key \*+"/)
  expect(run(dir, ['import', 'big.md', '--out', 'out', '--keep-secrets']).stdout).not.toContain('cd32')
  expect(readdirSync(join(dir, 'out'))).toEqual(['key.md', 'other.md'])
})

it('hides no innocent text, which could give away a secret that it spells', () => {
  const dir = project({
    'a/x.md': '{{api_key}} is for postgres 15. {{review_pass}} {{eos_token}}',
    'b/x.md': 'Nothing is for postgres 16. {{review_pass}} {{eos_token}}',
    '.env':
      'DB_PASSWORD=postgres\nAPI_KEY=sunshine\nREVIEW_PASS=claude-opus-4-5\nEOS_TOKEN=<|reserved_200002|>',
  })
  expect(reports(dir, 'a', 'b', '--vars', '.env')).toContain(
    '+ Nothing is for postgres 16. claude-opus-4-5 <|res',
  )
  expect(run(dir, ['lint', 'b', '--vars', '.env']).status).toBe(0)
})

it('hides the earlier value once its section is renamed, moved or removed', () => {
  const dir = project({ 'prompts/0.md': 'Hello.', 'prompts/a.md': 'Log in with {{db_password}} today.' })
  run(dir, ['build', '--var', 'db_password=moon light', '--format', 'json', '--out', 'saved.json'])
  const { secrets, ...unmarked } = JSON.parse(readFileSync(join(dir, 'saved.json'), 'utf8'))
  expect(secrets).toHaveLength(1)
  rmSync(join(dir, 'prompts/a.md'))
  write(dir, { 'unmarked.json': unmarked })
  const shown = (...args) => run(dir, ['diff', ...args]).stdout
  expect(shown('saved.json', 'prompts')).toContain('- Log in with (hidden credential 1) today.')
  expect(shown('unmarked.json', 'prompts', '--var', 'db_password=sun')).toContain('- (hidden credential 1)')
  write(dir, { 'prompts/b.md': '---\nkind: context\n---\nLog in with {{db_password}} today.' })
  expect(shown('unmarked.json', 'prompts', '--var', 'db_password=sun')).toContain('- (hidden credential 1)')
})

it.each([
  ['a text', 'in.md', `One.\n\nUse ${KEY}.`, 'in.md:3:5'],
  ["a request's system text", 'in.json', request('DB_PASSWORD=cd32hunter'), 'in.json:'],
  ["a request's tool", 'in.json', { ...request('A'), tools: [{ name: 'a', description: KEY }] }, 'in.json:'],
])('imports a credential in %s only when asked to', (_, name, content, place) => {
  const dir = project({ [name]: content })
  const { status, stderr } = run(dir, ['import', name, '--out', 'out'])
  expect([status, readdirSync(dir)]).toEqual([1, [name]])
  expect(stderr).toContain('import-secret')
  expect(stderr).toContain(place)
  expect(stderr).not.toContain('cd32')
  run(dir, ['import', name, '--out', 'out', '--keep-secrets'])
  expect(run(dir, ['build', 'out', '--format', 'json']).stdout).toContain('cd32')
})

it("stops an import at a saved build's secret value, but not at a sample or at what it leaves out", () => {
  const dir = project({
    'prompts/a.md': 'Say {{password}}.',
    'sample.md': 'Set DB_PASSWORD=hunter22.',
    'request.json': request('Help.', KEY),
  })
  run(dir, ['build', '--var', 'password=sesame', '--format', 'json', '--out', 'saved.json'])
  const status = name => run(dir, ['import', name, '--out', `${name}.out`]).status
  expect(['saved.json', 'sample.md', 'request.json'].map(status)).toEqual([1, 0, 0])
})

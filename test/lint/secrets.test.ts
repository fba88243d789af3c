import { expect, test } from 'vitest'
import { findCredentials } from '../../src/secrets/credentials.js'
import { run, section } from '../helpers.js'
import { folder, lint, lintIn, noise } from './helpers.js'

const pem = body => ['-----BEGIN', `PRIVATE KEY-----\n${body}\n-----END`, 'PRIVATE KEY-----'].join(' ')
/** Each is the text before a secret, the secret, and the text after it. */
const SECRETS = {
  aws_id: ['', `AKIA${noise(16, 'ABCDEFGH234567JKL')}`],
  aws_secret: ['AWS_SECRET_ACCESS_KEY=', noise(40)],
  openai: ['', `sk-proj-${noise(60)}_-${noise(90)}`],
  anthropic: ['', `sk-ant-api03-${noise(40)}-${noise(52)}AA`],
  deepseek: ['', `sk-${noise(32, '0123456789abcdef')}`],
  escaped: ['line\\n', `sk-${noise(48)}`],
  google: ['', `AIza${noise(35)}`],
  github: ['', `ghp_${noise(36)}`],
  slack: ['', `xoxb-${noise(12, '0123456789')}-${noise(24)}`],
  npm: ['', `npm_${noise(36)}`],
  key_file: ['', pem(`MIIE${noise(60)}\n${noise(64)}\n${noise(20)}==`)],
  short_key_file: ['', pem(`MC4C${noise(60)}`)],
  jwt: ['Bearer ', `eyJ${noise(30)}.eyJ${noise(400)}.${noise(43)}`],
  url: ['https://ada:', 'p@ss.w0rd!', '@host.test/path'],
  redis: ['redis://:', noise(12), '@cache:6379'],
}

test.each(Object.entries(SECRETS))(
  'one range covers the whole of a secret: %s',
  async (_, [before, secret, after = '']) => {
    // The second length puts it across the edge of a scanning window.
    for (const lead of ['Use ', ' '.repeat(64 * 1024 - 10)]) {
      const found = findCredentials(`${lead}${before}${secret}${after} now.`)
      expect(found).toHaveLength(1)
      expect(found[0].start).toBeLessThanOrEqual((lead + before).length)
      expect(found[0].end).toBeGreaterThanOrEqual((lead + before + secret).length)
    }
  },
)

test('ordinary text holds no credential', async () => {
  const text = [
    'task-management-and-risk-assessment-2024 sk-learn-compatible-estimators-v2',
    'https://host.test:8080/a@b ssh://git@host.test/a postgres://app:${PASSWORD}@db/x',
    `commit ${noise(40, '0123456789abcdef')} 123e4567-e89b-12d3-a456-426614174000`,
    pem('...'),
  ]
  expect(findCredentials(text.join('\n'))).toEqual([])
})

test('16 MiB of near misses is scanned to its end', async () => {
  const text = `${'eyJ-sk-a://b:xoxb '.repeat(930_000)} ${SECRETS.github[1]}`
  expect(findCredentials(text)).toEqual([{ start: text.length - 40, end: text.length, kind: 'github' }])
})

test('every kind of referenced secret is reported, and no reporter prints one', () => {
  const values = Object.fromEntries(Object.entries(SECRETS).map(([name, parts]) => [name, parts.join('')]))
  values.db_password = noise(14)
  const names = Object.keys(values)
  const dir = folder({ 'vars.json': values, 'a.md': names.map(name => `{{${name}}}`).join('\n') })
  expect(lintIn(dir).found).toEqual(names.map((_, index) => `secret-in-prompt a.md:${index + 1}`))
  for (const reporter of ['pretty', 'json', 'github', 'sarif']) {
    const { stdout, stderr } = run(dir, ['lint', '--reporter', reporter])
    expect(stdout + stderr).not.toMatch(new RegExp(`${noise(8)}|w0rd`))
  }
})

test('a secret that is only unreferenced, a condition, a placeholder or a sample is no finding', () => {
  const dir = folder({
    'a.md': section({ when: 'token' }, `sk-proj-${'x'.repeat(40)} postgres://app:Zq81mTr4vx@db/x`),
  })
  const key = SECRETS.github[1]
  expect(lintIn(dir, '--var', `token=${key}`, '--var', `other=${key}`).found).toEqual(['unused-value'])
})

test("a secret in literal text is masked in every finding's frame, with its rule on or off", () => {
  const key = SECRETS.aws_id[1]
  const files = {
    'a.md': `{{nope}} ${key}`,
    'b.md': `---\nkind: ${key}\n---\n`,
    'c.md': pem(`MIIE${noise(60)}\n${noise(64)}\u200b`),
    'd.tools.json': `[{"name": "a b", "description": "${key}", "parameters": {}}]`,
  }
  expect(lint(files).found).toEqual(
    expect.arrayContaining(['secret-in-prompt a.md:1', 'secret-in-prompt d.tools.json:1']),
  )
  for (const level of ['error', 'off']) {
    const { stdout } = run(
      folder({ ...files, 'dsh-prompt.json': { rules: { 'secret-in-prompt': level } } }),
      ['lint'],
    )
    expect(stdout).toContain(`{{nope}} ${'*'.repeat(20)}`)
    expect(stdout).toContain('invisible-character')
    expect(stdout).not.toMatch(new RegExp(`${key.slice(4, 12)}|${noise(8)}|${noise(64).slice(-8)}`, 'i'))
  }
})

test.each([
  ['PGPASSWORD=', 'sunshine', ' psql'],
  ['db_pwd: ', 'hunter2', ''],
  ['smtpPass: ', 'sunshine', '\nhost: a'],
  ['Server=db;Pwd=', 'Zq81mTr4vx', ''],
  ["'password' => '", 'moon light', "',"],
  ['login --password ', 'Zq81mTr4vx', ' now'],
  ['<password>', 'sunshine', '</password>'],
  ['curl -u ada:', 'sunshine', ' host'],
  ['mysql -u root -p', 'sunshine', ' db'],
  ['Authorization: Basic ', 'YWRhOnN1bg==', ''],
  ['{"authorization": "bearer ', 'abcdefghij', '"}'],
  ['with bearer ', 'Zq81'.repeat(6), ''],
])('finds the secret after %s', (before, secret, after) => {
  expect(findCredentials(before + secret + after)).toMatchObject([
    { start: before.length, end: (before + secret).length },
  ])
})

test('types, references, paths and prose hold no password', () => {
  const text =
    'password: string\nPWD=/home/u1/repo\nPassword: ask the user\nlogin(password=user_input)\nBasic authentication'
  expect(findCredentials(text)).toEqual([])
})

import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parse } from 'jsonc-parser'
import { expect, it } from 'vitest'
import { commit, project, ROOT, run, write } from './helpers.js'

const read = path => readFileSync(join(ROOT, path), 'utf8')
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(match => match[1])
const argumentsOf = line => line.replace(/^(\$ )?dsh-prompt |\s+#.*/g, '').split(' ')
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map(name => `docs/${name}`)]

function example() {
  const dir = project()
  cpSync(join(ROOT, 'prompts'), join(dir, 'prompts'), { recursive: true })
  cpSync(join(ROOT, 'fixtures/requests'), dir, { recursive: true })
  return dir
}

function edited() {
  const dir = example()
  commit(dir)
  write(dir, { 'prompts/tools/bash.md': read('prompts/tools/bash.md').replace('concise', 'brief') })
  return dir
}

it.each([
  ['README.md', edited],
  ['docs/commands.md', example],
  ['docs/from-a-cache-miss.md', example],
  ['docs/replay.md', () => join(ROOT, 'fixtures/replay')],
])('%s shows real output', (page, setUp) => {
  const [command, ...output] = blocks(page, 'console')[0].split('\n')
  expect(run(setUp(), argumentsOf(command), { env: { COLUMNS: '80' } }).stdout).toBe(output.join('\n'))
})

it('shows the real JSON of a diff', () => {
  const { scopes } = JSON.parse(run(edited(), ['diff', '--scope', 'global', '--format', 'json']).stdout)
  expect({ scopes }).toEqual(parse(blocks('docs/commands.md', 'jsonc')[0]))
})

it.each(['README.md', 'docs/from-one-prompt.md'])('has commands in %s that work', page => {
  const scripts = blocks(page, 'sh').filter(script => script.startsWith('dsh-prompt'))
  expect(scripts).not.toEqual([])
  for (const script of scripts) {
    const [first, second] = [1, 2].map(turn => read(`fixtures/requests/turn-${turn}.json`))
    const text = '# Rules\n\nWork in {{cwd}} as {{model}}.\n'
    const files = {
      'AGENTS.md': text,
      'system.txt': text,
      'request.json': first,
      'request-1.json': first,
      'request-2.json': second,
    }
    const dir = project(files)
    for (const args of script.trim().split('\n').map(argumentsOf)) {
      // `init` is the alternative to `import`, and `watch` never ends.
      if (args[0] !== 'watch')
        expect(run(args[0] === 'init' ? project() : dir, args).status, args.join(' ')).toBe(0)
    }
  }
})

it("has a library example in the README that builds the reviewer's request", () => {
  const dir = example()
  mkdirSync(join(dir, 'node_modules/@dsh-prompt'), { recursive: true })
  symlinkSync(ROOT, join(dir, 'node_modules/@dsh-prompt/compiler'), 'junction')
  write(dir, { 'main.mjs': `${blocks('README.md', 'js')[0]}console.log(JSON.stringify(request))` })
  const { system, messages } = JSON.parse(
    execFileSync(process.execPath, ['main.mjs'], { cwd: dir, encoding: 'utf8' }),
  )
  expect(system[0]).toMatchObject({ text: expect.stringContaining('You review code'), cache_control: {} })
  expect(JSON.stringify(messages.at(-1))).toContain('Working directory')
})

it('documents every flag', () => {
  const manual = PAGES.map(read).join('\n')
  const help = ['build', 'compile', 'diff', 'watch', 'explain', 'lint', 'replay', 'init', 'import'].map(
    command => run(ROOT, [command, '--help']).stdout,
  )
  const flags = new Set(help.join('').match(/(?<=^ {2})--[a-z-]+/gm))
  expect(flags.size).toBeGreaterThan(20)
  expect([...flags].filter(flag => !manual.includes(flag))).toEqual([])
})

it.each(PAGES)('has no broken link in %s', page => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
  const isBroken = ([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page
    if (!existsSync(join(ROOT, target))) return true
    const slugs = read(target)
      .match(/(?<=^#+ ).*/gm)
      ?.map(title =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      )
    return anchor !== undefined && !slugs.includes(anchor)
  }
  expect(links.filter(isBroken).map(([link]) => link)).toEqual([])
})

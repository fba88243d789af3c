import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { loadPrompts, renderPrompt, SystemPrompt } from '@dsh-prompt/compiler'
import { describe, expect, it } from 'vitest'
import { project, ROOT, run } from '../helpers.js'
import { codesOf } from './failure.js'

const CASES = join(ROOT, 'fixtures/language')
const TOOLS = [{ name: 'read', description: 'Reads.', parameters: {} }]

describe.each(readdirSync(CASES))('%s', file => {
  const {
    variables,
    declarations,
    partials = {},
    renders,
    refuses,
  } = JSON.parse(readFileSync(join(CASES, file), 'utf8'))
  const settings = { variables: declarations, knownTools: ['edit'] }
  const inCode = text => {
    const prompt = new SystemPrompt(settings)
    for (const [name, body] of Object.entries(partials)) prompt.partial(name, body)
    prompt.tools(TOOLS)
    prompt.section({ name: 's', text })
    return prompt
  }

  it.each(renders)('renders %s', async (_, text, expected) => {
    expect(inCode(text).render({ variables })).toBe(expected)
    expect(renderPrompt(structuredClone(await inCode(text).assemble({ variables })))).toBe(expected)
  })

  it.each(refuses)('refuses %s', async (_, text, code) => {
    expect(await codesOf(() => inCode(text).render({ variables }))).toEqual([code])
  })

  /** Each case is a scope of one folder. A file's own ends and line ends are not the template's, so those cases stay out. */
  const folderOf = cases => {
    const kept = cases.filter(([, text]) => text === text.trim() && !text.includes('\r'))
    const files = [
      ...kept.map(([, text], index) => [`case${index}.md`, `---\nscope: s${index}\n---\n${text}\n`]),
      ...Object.entries(partials).map(([name, body]) => [`${name}.md`, body]),
    ]
    const all = {
      ...Object.fromEntries(files),
      'a.tools.json': TOOLS,
      'dsh-prompt.json': { ...settings, variables: { none: {}, ...declarations } },
      'vars.json': variables,
    }
    return {
      kept,
      dir: project(Object.fromEntries(Object.entries(all).map(([name, text]) => [`prompts/${name}`, text]))),
    }
  }

  it('gives the same from files, through the command and the library', async () => {
    const { kept, dir } = folderOf(renders)
    expect(run(dir, ['build', '--all-scopes', '--out-dir', 'out'])).toMatchObject({ status: 0, stderr: '' })
    const prompt = await loadPrompts(join(dir, 'prompts'))
    kept.forEach(([, , expected], index) => {
      expect(readFileSync(join(dir, `out/s${index}.txt`), 'utf8')).toBe(`${expected}\n`)
      expect(prompt.render({ scope: `s${index}` })).toBe(expected)
    })
  })

  it('refuses the same in files, each at a place', () => {
    const { kept, dir } = folderOf(refuses)
    const { stderr } = run(dir, ['build', '--all-scopes', '--out-dir', 'out', '--reporter', 'json'])
    const { diagnostics } = JSON.parse(stderr)
    expect(diagnostics.filter(({ file, column }) => !file || !column)).toEqual([])
    expect(diagnostics.map(({ code }) => code).sort()).toEqual(kept.map(([, , code]) => code).sort())
  })
})

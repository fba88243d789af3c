import { join } from 'node:path'
import { loadPrompts, renderPrompt } from '@dsh-prompt/compiler'
import { project, run } from '../helpers.js'

/** Loads a folder of these files. */
export function load(files, options) {
  return loadPrompts(project(files), options)
}

export async function textOf(files, context) {
  return renderPrompt(await (await load(files)).assemble(context))
}

/** A temporary project with these files in `prompts`, and `others` beside it. */
export function withPrompts(files, others = {}) {
  const inside = Object.entries(files).map(([name, content]) => [join('prompts', name), content])
  return project({ ...Object.fromEntries(inside), ...others })
}

/** Runs `build`, and gives each problem as `file:line:column code`. */
export function build(dir, args = [], options) {
  const result = run(dir, ['build', '--reporter', 'json', ...args], options)
  const { diagnostics } = JSON.parse(result.stderr || '{"diagnostics":[]}')
  const problems = diagnostics.map(({ file, line, column, code }) =>
    file ? `${file}:${line}:${column} ${code}` : code,
  )
  return { ...result, problems }
}

import { resolve } from 'node:path'
import type { OutputFile } from '../host/write-files.js'
import { fail, type Diagnostic } from '../syntax/diagnostic.js'
import type { Target } from '../workspace/target.js'
import type { InputFlags, OutputFlags } from './flags.js'

const MODULE_EXTENSION = /(?<!\.d)\.(m?)[jt]s$/

/** Whether the `--out` of a watch names a module. */
export function writesModule({ out = '', format }: OutputFlags): boolean {
  return format === 'text' && /\.[cm]?[jt]sx?$/.test(out)
}

export function checkModuleFlags(out: string, { vars, env, var: assignments }: InputFlags): void {
  if (!MODULE_EXTENSION.test(out))
    fail('usage', 'For a module, --out takes a file that ends in .ts, .mts, .js or .mjs.')
  if (vars || env || assignments)
    fail(
      'usage',
      'A module takes no value from --var, --var-file, --vars or --env, which would put it in your source. ' +
        'Pass it to render(), or set it in vars.json.',
    )
}

/** The module for `out`, with its declarations beside it if it is JavaScript. None if `problems` has an error. */
export async function moduleFiles(
  target: Target,
  { out }: { out?: string },
  problems: Diagnostic[],
): Promise<OutputFile[]> {
  const { compileModule, GENERATED: header } = await import('../compile/module.js')
  const module = await compileModule(target, problems)
  if (!module) return []
  const path = resolve(out!)
  if (path.endsWith('ts')) return [{ path, text: module.typescript, header }]
  return [
    { path, text: module.javascript, header },
    { path: path.replace(MODULE_EXTENSION, '.d.$1ts'), text: module.declarations, header },
  ]
}

import { InvalidArgumentError, Option, type Command } from 'commander'
import { PROVIDERS, type ProviderName } from '../providers/options.js'
import { REQUEST_FORMATS } from '../providers/types.js'
import { REPORTERS, type Reporter } from '../report/diagnostics/reporters.js'
import { VARIABLE_NAME } from '../syntax/expression.js'

const BUILD_FORMATS = ['text', 'context', 'json', ...REQUEST_FORMATS] as const
export type BuildFormat = (typeof BUILD_FORMATS)[number]

/** One `--var` or `--var-file`. Without a name it is malformed, and is refused without being echoed. */
export interface Assignment {
  flag: '--var' | '--var-file'
  name?: string
  value: string
}

/** The flags of every command that reads a target. */
export interface InputFlags {
  scope?: string
  vars?: string[]
  env?: string[]
  /** `--var` and `--var-file`, in the order given. */
  var?: Assignment[]
  provider?: ProviderName
  model?: string
  tokenizer?: string
  chatTemplate?: string
  literal?: boolean
  instructions?: boolean
  maxTokens?: number
}

export interface OutputFlags {
  format: BuildFormat
  out?: string
  allScopes?: boolean
  outDir?: string
  force?: boolean
  reporter: Reporter
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

export function wholeNumber(least: number): (value: string) => number {
  return value => {
    if (/^\d+$/.test(value) && Number(value) >= least) return Number(value)
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`)
  }
}

export function percent(value: string): number {
  if (/^\d+(\.\d+)?%?$/.test(value) && parseFloat(value) <= 100) return parseFloat(value)
  throw new InvalidArgumentError('Give a percentage from 0 to 100.')
}

export function notEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It cannot be empty.')
  return value
}

function toAssignment(flag: Assignment['flag'], text: string): Assignment {
  const equals = text.indexOf('=')
  const name = text.slice(0, Math.max(equals, 0)).toLowerCase()
  return { flag, name: VARIABLE_NAME.test(name) ? name : undefined, value: text.slice(equals + 1) }
}

export function reporterOption(description: string): Option {
  return new Option('--reporter <name>', description).choices(REPORTERS).default('pretty')
}

export function instructionsOption(description: string): Option {
  const forPrompts = 'scope vars env var literal provider model chatTemplate maxTokens'
  return new Option('--instructions', description).conflicts(forPrompts.split(' '))
}

export function addInputFlags(command: Command, scopeDefault: string): Command {
  const assignments: Assignment[] = []
  const assign = (flag: Assignment['flag']) => (text: string) => {
    assignments.push(toAssignment(flag, text))
    command.setOptionValue('var', assignments)
    return assignments
  }
  return command
    .optionsGroup('Input:')
    .option('--scope <name>', `the scope to work on (default: ${scopeDefault})`, notEmpty)
    .option('--vars <file>', 'values from JSON or an env file; - is JSON on stdin', collect)
    .option('--env <prefix>', 'values from process variables with this prefix', (value, earlier?: string[]) =>
      collect(notEmpty(value), earlier),
    )
    .option('--var <name=value>', 'one value', assign('--var'))
    .option('--var-file <name=path>', "one value from a file's text", assign('--var-file'))
    .option('--literal', 'take a .md file as a finished prompt')
    .addOption(new Option('--provider <name>', 'whose cache rules apply').choices(PROVIDERS))
    .option('--model <id>', 'picks the cache minimum, prices and markers', notEmpty)
    .option('--tokenizer <name>', 'deepseek, o200k, cl100k, claude or a tokenizer.json', notEmpty)
    .option('--chat-template <file>', "a local server's Jinja template", notEmpty)
    .option('--max-tokens <n>', 'the budget for system prompt and tools', wholeNumber(1))
    .optionsGroup('Options:')
}

export function addOutputFlags(command: Command): Command {
  return command
    .addOption(new Option('--format <name>', 'what to write').choices(BUILD_FORMATS).default('text'))
    .addOption(
      new Option('--out <file>', 'write to a file').argParser(notEmpty).conflicts(['outDir', 'allScopes']),
    )
    .addOption(new Option('--all-scopes', 'write every scope, to --out-dir').conflicts('scope'))
    .option('--out-dir <dir>', 'write <scope>.txt or <scope>.json there', notEmpty)
    .option('--force', 'replace an output file that was edited since the last build')
    .addOption(reporterOption('how to print problems'))
}

/** A module takes no scope and no values. Their flags are still read, so that the refusal can say why. */
export function addModuleFlags(command: Command): Command {
  command
    .requiredOption('--out <file>', 'a .ts file, or a .js or .mjs file with its declarations', notEmpty)
    .option('--check', 'compare with the output files and write nothing')
    .option('--force', 'replace an output file that was edited since the last build')
    .addOption(reporterOption('how to print problems'))
  for (const option of addInputFlags(command, 'all').options)
    if (/^(?:scope|env|var|chat)/.test(option.name())) option.hideHelp()
  return command
}

/** Left to itself, commander keeps the last value of a flag that is given twice. */
export function refuseContradictions(command: Command): void {
  const given = new Map<string, unknown>()
  for (const option of command.options.filter(({ required }) => required)) {
    const key = option.attributeName()
    command.on(`option:${option.name()}`, () => {
      const value: unknown = command.getOptionValue(key)
      if (given.has(key) && given.get(key) !== value && !Array.isArray(value))
        command.error(`error: option '${option.flags}' takes one value, but is given two that differ`)
      given.set(key, value)
    })
  }
}

/** Adds `--json`, as short for `--<key> json`. */
export function addJsonFlag(command: Command, key: string): Command {
  return command
    .addOption(new Option('--json', `the same as --${key} json`).implies({ [key]: 'json' }))
    .hook('preAction', () => {
      const { json, [key]: value } = command.opts()
      if (json && value !== 'json')
        command.error(`error: option '--json' cannot be used with '--${key} ${value}'`)
    })
}

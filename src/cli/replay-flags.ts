import { InvalidArgumentError, Option, type Command } from 'commander'
import { PROVIDERS, type ProviderName } from '../providers/options.js'
import { addJsonFlag, notEmpty, percent } from './flags.js'

const FORMATS = ['pretty', 'markdown', 'json', 'html'] as const

export interface ReplayFlags {
  format: (typeof FORMATS)[number]
  calls?: boolean
  text: boolean
  map?: string
  prompts?: string
  minHitRate?: number
  provider?: ProviderName
  model?: string
  inputPrice?: number
  readPrice?: number
}

function amount(value: string): number {
  if (/^\d*\.?\d+$/.test(value)) return Number(value)
  throw new InvalidArgumentError('Give a number, such as 0.5.')
}

export function addReplayFlags(command: Command): Command {
  command
    .option('--prompts <dir>', 'name the line of this folder at which each break lies', notEmpty)
    .option('--map <paths>', 'where a record has each part: request=PATH,usage=PATH,time=PATH', notEmpty)
    .addOption(new Option('--format <name>', 'the kind of report').choices(FORMATS).default('pretty'))
  return addJsonFlag(command, 'format')
    .option('--calls', 'print one JSON line a call, in place of a report')
    .option('--no-text', 'quote no logged text')
    .option('--min-hit-rate <percent>', 'fail if less of the input was read from cache', percent)
    .addOption(new Option('--provider <name>', 'whose cache rules apply to every call').choices(PROVIDERS))
    .option('--model <id>', "take this for every call's model", notEmpty)
    .option('--input-price <dollars>', 'the price of a million input tokens', amount)
    .option('--read-price <multiple>', 'the price of a cache read, as a multiple of that', amount)
}

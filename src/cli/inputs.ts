import { resolve } from 'node:path'
import { disk, type Reader } from '../host/reader.js'
import { BUILT_IN_TOKENIZERS } from '../providers/options.js'
import { isOwnServer } from '../providers/rules.js'
import { fail, type Diagnostic } from '../syntax/diagnostic.js'
import { suggest } from '../syntax/suggest.js'
import { openTarget, type Target } from '../workspace/target.js'
import type { InputFlags } from './flags.js'
import { countingReads } from './progress.js'
import { readValues, type ValueReader } from './values.js'

export interface Readers {
  target: Reader
  /** For the files that the variable flags name. */
  values: ValueReader
}

function checkModelFlags({ provider, tokenizer, chatTemplate }: InputFlags): void {
  if (tokenizer && !BUILT_IN_TOKENIZERS.includes(tokenizer) && !disk.resolve(resolve(tokenizer)))
    fail(
      'usage',
      `--tokenizer names no file, and no built-in one. ${suggest(tokenizer, BUILT_IN_TOKENIZERS)}`,
    )
  if (chatTemplate && !disk.resolve(resolve(chatTemplate))) fail('usage', '--chat-template names no file.')
  if (chatTemplate && provider && !isOwnServer(provider))
    fail('usage', `--chat-template is for a server of your own, which ${provider} is not.`)
}

/** Opens a command's target with its flags applied. Throws only when there is nothing to go on with. */
export async function openInput(
  path: string,
  flags: InputFlags,
  problems: Diagnostic[],
  readers: Readers = { target: disk, values: disk },
): Promise<Target> {
  if (flags.instructions)
    return (await import('../instructions/target.js')).openInstructions(path, problems, readers.target)
  const values = await readValues(flags, readers.values, problems)
  checkModelFlags(flags)
  const { provider, model, tokenizer, chatTemplate, maxTokens, literal } = flags
  const overrides = { provider, model, tokenizer, chatTemplate, maxTokens }
  return openTarget(path, { reader: countingReads(readers.target), literal, overrides, ...values }, problems)
}

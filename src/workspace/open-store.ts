import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { SECTION_EXTENSION } from '../host/listing.js'
import { disk, type Reader } from '../host/reader.js'
import { withOverrides, type Overrides } from '../program/overrides.js'
import type { Program } from '../program/program.js'
import { BUILT_IN_TOKENIZERS } from '../providers/options.js'
import { Store } from '../registry/store.js'
import { budgetTokenizer } from '../registry/tokenizers.js'
import { attempt, fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { toSource } from '../syntax/text.js'
import { loadCounter } from '../tokens/load.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import { openRoot } from './files.js'
import { holdsJson } from './json-target.js'
import type { LoadOptions } from './load-options.js'
import { loadFolder } from './load.js'
import type { InputReader } from './workspace.js'

interface Loaded {
  program: Program
  tokenizer?: TokenCounter
  warnings: Diagnostic[]
}

/** A lone file counts as a section, so a saved build or a request would go to the model as JSON text. */
async function refuseJson(path: string, reader: Reader): Promise<void> {
  const { lone, root } = openRoot(path, reader)
  if (!lone || SECTION_EXTENSION.test(path)) return
  const file = root.show(lone.path)
  if (!(await holdsJson(toSource(reader.read(lone.real), file, true)))) return
  fail(
    'unknown-json',
    'loadPrompts takes a prompt folder or a section file, not JSON. Of a saved build, send "system" and "tools" as they are.',
    file,
  )
}

async function load(
  paths: readonly string[],
  overrides: Overrides,
  reader: Reader & Partial<InputReader>,
): Promise<Loaded> {
  for (const path of paths) await refuseJson(path, reader)
  const problems: Diagnostic[] = []
  const folder = attempt(problems, () => loadFolder(paths, reader, problems))
  throwIfErrors(problems)
  const program = withOverrides(folder!.program, overrides)
  const name = budgetTokenizer(program)
  if (!name || BUILT_IN_TOKENIZERS.includes(name)) return { program, warnings: problems }
  // `render` could not wait for a tokenizer file.
  reader.track?.(resolve(name))
  return { program, tokenizer: await loadCounter(name), warnings: problems }
}

function reportFailure({ message }: Error): void {
  console.error(`dsh-prompt keeps the last good prompt, since a reload failed:\n${message}`)
}

/** The state of a registry for these folders, which with `watch` follows their saves. */
export async function openStore(
  locations: readonly (string | URL)[],
  { onWarning, watch, signal, onError = reportFailure, ...overrides }: LoadOptions,
): Promise<Store> {
  signal?.throwIfAborted()
  const paths = locations.map(each => (each instanceof URL ? fileURLToPath(each) : resolve(each)))
  let warned = new Set<string>()
  const warn = ({ warnings }: Loaded): void => {
    for (const each of warnings) if (!warned.has(JSON.stringify(each))) onWarning?.(each)
    warned = new Set(warnings.map(each => JSON.stringify(each)))
  }
  const open = (loaded: Loaded): Store => {
    warn(loaded)
    return new Store(loaded.program, loaded.tokenizer)
  }
  if (!watch) return open(await load(paths, overrides, disk))

  const { Workspace } = await import('./workspace.js')
  const { swap } = await import('./swap.js')
  const workspace = new Workspace(reader => load(paths, overrides, reader))
  const first = await workspace.reload()
  if (!first.ok) throw first.error
  const store = open(first.result)
  let { program } = first.result
  await workspace.watch(update => {
    if (signal?.aborted) return
    try {
      if (!update.ok) throw update.error
      swap(store, program, update.result)
      program = update.result.program
      warn(update.result)
    } catch (thrown) {
      onError(thrown as Error)
    }
  })
  if (signal?.aborted) await workspace.close()
  signal?.throwIfAborted()
  signal?.addEventListener('abort', () => void workspace.close(), { once: true })
  return store
}

import { resolve } from 'node:path'
import { openRevision, type Revision } from '../host/git-reader.js'
import { formerPlace } from '../host/moved.js'
import { disk, displayPath, isInside, type Reader } from '../host/reader.js'
import { fail, warning, type Diagnostic } from '../syntax/diagnostic.js'
import type { InputFlags } from './flags.js'
import { loadVersion, type Version } from './versions.js'

/** Whether an argument that could also be a git revision names something on disk, which wins. */
export function isPath(argument: string): boolean {
  return argument !== '' && disk.resolve(resolve(argument)) !== undefined
}

/** Loads what was at `then`, and is now at `now`. Undefined if it holds no prompt. */
async function loadAt(
  reader: Revision,
  [then, now]: readonly [string, string],
  flags: InputFlags,
): Promise<{ version: Version; fault?: Diagnostic } | undefined> {
  if (!reader.resolve(then)) return undefined
  // A values file that the revision tracks is part of that version; any other serves both.
  const read: Reader['read'] = file => {
    const former = isInside(file, now) ? then + file.slice(now.length) : file
    return reader.tracks(former) ? reader.read(former) : disk.read(file)
  }
  const found: Diagnostic[] = []
  const version = await loadVersion(displayPath(then), flags, found, { target: reader, values: { read } })
  const fatal = found.find(({ code }) => code === 'unknown-revision' || code === 'usage')
  if (fatal) fail(fatal.code, fatal.message)
  const fault = found.find(({ severity }) => severity === 'error')
  return fault?.code === 'empty-folder' ? undefined : { version, fault }
}

/** `path` as it was at a git revision, even under another name. A base that is absent or broken is a warning. */
export async function loadRevision(
  revision: string,
  path: string,
  flags: InputFlags,
  problems: Diagnostic[],
): Promise<Version> {
  const unusable = (base: Version['base'], message: string, isEmpty = false): Version => {
    problems.push(warning(`base-${base}`, message))
    return { label: revision, scopes: new Map(), base, isUnknown: !isEmpty }
  }
  const given = resolve(path)
  const reader = openRevision(revision, given)
  const absent = `${path} is not in ${revision}`
  if (!reader) return unusable('absent', `${absent}, so all of it is new.`, true)
  // A link that git does not track may lead to a folder that it does.
  const now = reader.resolve(given) ? given : (disk.resolve(given)?.path ?? given)
  let label = revision
  let loaded = await loadAt(reader, [now, now], flags)
  if (!loaded) {
    const former = formerPlace(revision, given)
    if (!former) return unusable('absent', `${absent}, so all of it is new.`, true)
    const shown = displayPath(former.path)
    loaded = former.isSure ? await loadAt(reader, [former.path, given], flags) : undefined
    if (!loaded) return unusable('absent', `${absent}, but may have been ${shown} there.`)
    problems.push(warning('base-moved', `${absent}. It is compared with ${shown}, whose files it now has.`))
    label = `${revision}:${shown}`
  }
  const { version, fault } = loaded
  if (!fault) return { ...version, label }
  const where = fault.file ? ` at ${fault.file}:${fault.line}` : ''
  return unusable('broken', `${path} does not build in ${revision} (${fault.code}${where}).`)
}

import { dirname, join, relative, resolve, sep } from 'node:path'
import { boundaryOf, repositoryOf, type Boundary } from '../host/boundary.js'
import { findInProject } from '../host/project-files.js'
import { disk, displayPath, isInside, pathError, type Reader } from '../host/reader.js'
import { attempt, byCodeUnit, fail, note, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import type { Source } from '../syntax/source.js'
import { savedBytes, toSource } from '../syntax/text.js'
import { AGENT_FOLDER, AGENTS, kindOf, SKILL, type Agent, type InstructionKind } from './agents.js'
import { headerOf, importsOf, type Header } from './file.js'

/** One file, however many links lead to it. */
export interface InstructionFile extends Header {
  readonly source: Source
}

/** How one agent takes one file. */
export interface Load {
  readonly agent: Agent
  readonly file: InstructionFile
  /** Where the agent finds it, which may be a link. */
  readonly path: string
  readonly role?: InstructionKind['role']
  readonly when: 'always' | 'sometimes' | 'never'
  /** The occasion, or the reason for `never`. */
  readonly why?: string
  readonly importedBy?: string
  /** The bytes that files further up take of the agent's cap. */
  readonly before?: number
}

export interface Instructions {
  readonly files: readonly InstructionFile[]
  readonly loads: readonly Load[]
}

const WHENS = ['always', 'sometimes', 'never'] as const
const isInstruction = (path: string): boolean => SKILL.test(path) || AGENTS.some(agent => kindOf(agent, path))

/** Reads each file once, and only within the project. */
class Shelf {
  readonly files = new Map<string, InstructionFile | undefined>()
  #bytes = 0

  constructor(
    readonly boundary: Boundary,
    private readonly reader: Reader,
  ) {}

  /** The real path, if a file is there. Throws if that is outside the project. */
  locate(path: string, subject: string, at: Parameters<Boundary>[2]): string | undefined {
    const found = this.reader.resolve(path)
    if (found?.kind !== 'file') return undefined
    this.boundary(found.path, subject, at)
    return found.path
  }

  read(real: string, problems: Diagnostic[], headerFaults: Diagnostic[] = []): InstructionFile | undefined {
    if (this.files.has(real)) return this.files.get(real)
    const bytes = attempt(problems, () => this.reader.read(real))
    if ((this.#bytes += bytes?.length ?? 0) > LIMITS.totalBytes || this.files.size >= LIMITS.files)
      fail(
        'limit-exceeded',
        'The instruction files come to over 256 MiB, or 100,000 files. Name a subfolder.',
      )
    // An import or a link may lead to a file of settings, which no diagnostic may quote.
    const isProse = /\.(?:mdc?|cursorrules)$/i.test(real)
    const source = bytes && attempt(problems, () => toSource(bytes, displayPath(real), !isProse))
    return this.files.set(real, source && { source, ...headerOf(source, headerFaults) }).get(real)
  }
}

/** How an agent that starts in `top` takes the files that it finds by name. They come farthest up first. */
function loadsByName(
  agent: Agent,
  top: string,
  base: string,
  found: ReadonlyMap<string, InstructionFile>,
): Load[] {
  const own = [...found].flatMap(([path, file]) => {
    const inner = relative(base, path).replaceAll(sep, '/')
    const kind = kindOf(agent, inner)
    const home = kind && join(base, inner.slice(0, kind.path.exec(inner)!.index))
    const isRead = home === top || (home && (isInside(top, home) ? agent.climbs : agent.below))
    return isRead ? { path, inner, file, kind: kind!, home: home! } : []
  })
  own.sort((a, b) => a.home.length - b.home.length)
  const rivalsBy = new Map(
    agent.kinds.map(({ yieldsTo }) => [
      yieldsTo,
      new Map(own.flatMap(each => (yieldsTo?.test(each.inner) ? [[each.home, each.path]] : []))),
    ]),
  )
  const spent = new Map<string, number>()
  const spentAbove = (folder: string): number =>
    spent.get(folder) ?? (folder === base ? 0 : spentAbove(dirname(folder)))

  return own.map(({ path, file, kind, home }): Load => {
    const load = { agent, file, path, role: kind.role }
    const rivals = rivalsBy.get(kind.yieldsTo)!
    const [first] = rivals
    const rival = agent.yieldsEverywhere && first && isInside(top, first[0]) ? first[1] : rivals.get(home)
    const size = savedBytes(file.source).length
    const never = kind.unread ?? (rival && `${displayPath(rival)} takes its place`)
    if (never) return { ...load, when: 'never', why: never }
    const field = (key: string): string => file.fields.get(key)?.text ?? ''
    const isManual =
      kind.role === 'skill' && agent.hasManualSkills && field('disable-model-invocation') === 'true'
    const why = isManual
      ? 'on request'
      : (kind.occasion?.(field) ?? (isInside(top, home) ? undefined : agent.below))
    const before = spentAbove(home)
    if (!kind.role && file.source.text.trim()) spent.set(home, before + size)
    return { ...load, when: why ? 'sometimes' : 'always', why, before }
  })
}

/** What a file brings in with `@path`. An address or a package's name has that form too, and leads nowhere. */
function importedBy(
  load: Load,
  depth: number,
  isLoaded: (file?: InstructionFile) => boolean,
  shelf: Shelf,
  warnings: Diagnostic[],
): Load[] {
  const { agent, file, path: from, when, why } = load
  const { imports, stripsComments } = agent
  if (!imports || load.role === 'skill' || when === 'never' || file.source.confidential) return []
  return importsOf(file.source, stripsComments).flatMap(({ path: written, at }): Load | [] => {
    if (!imports.path.test(written) || written.startsWith('~')) return []
    const warn = (message: string): [] => {
      if (warnings.length < MOST_FAULTS) warnings.push(warning('unread-import', message, at))
      return []
    }
    const places = [from, resolve(file.source.file)].map(each => resolve(dirname(each), written))
    const outside: Diagnostic[] = []
    const real = attempt(outside, () => places.map(each => shelf.locate(each, '', at)).find(Boolean))
    if (outside.length > 0)
      return warn('This import leads out of the project, so it is neither checked nor counted.')
    // A file of one's own, such as AGENTS.local.md, is not in every checkout.
    if (!real)
      return /^[\w./-]+(?<!\.local)\.md$/.test(written)
        ? warn(
            'No file is at this path, which leads from the file that holds it. Mend the path, or put it in backticks.',
          )
        : []
    if (isLoaded(shelf.files.get(real))) return []
    if (depth >= imports.depth)
      return warn(
        `${agent.name} follows imports ${imports.depth} deep, and this one is deeper. Import it from further up.`,
      )
    const inner = shelf.read(real, [])
    return inner ? { agent, file: inner, path: real, when, why, importedBy: file.source.file } : []
  })
}

/** Each file once, in its surest way of being loaded, and followed by what it imports. */
function withImports(named: readonly Load[], shelf: Shelf, warnings: Diagnostic[]): Load[] {
  const loads: Load[] = []
  const seen = new Set<InstructionFile | string>()
  const isNew = ({ agent, file }: Load): boolean => {
    const key = agent.mergesCopies ? file.source.text.trim() : file
    return !seen.has(key) && !!seen.add(key)
  }
  for (const when of WHENS) {
    let level = named.filter(load => load.when === when && isNew(load))
    for (let depth = 0; level.length > 0; depth++) {
      for (const load of level) loads.push(load)
      level = level
        .flatMap(load => importedBy(load, depth, file => seen.has(file!), shelf, warnings))
        .filter(isNew)
    }
  }
  return loads
}

/** The instruction files of a project, and what each agent makes of them when it starts in `path`. */
export function findInstructions(path: string, problems: Diagnostic[], reader: Reader = disk): Instructions {
  const start = reader.resolve(resolve(path))
  if (!start) throw pathError('read', resolve(path), { code: 'ENOENT' })
  if (start.kind !== 'directory') fail('usage', '--instructions takes a folder. For one file, use --literal.')
  const top = start.path
  const shelf = new Shelf(boundaryOf(top), reader)
  const warnings: Diagnostic[] = []
  const search = {
    wants: isInstruction,
    insists: (inner: string) => !inner.includes('/') || AGENT_FOLDER.test(inner),
    boundary: shelf.boundary,
  }
  const found = new Map<string, InstructionFile>()
  for (const each of findInProject(top, search, warnings).sort(byCodeUnit)) {
    const shown = displayPath(each)
    const real = attempt(warnings, () => shelf.locate(each, 'This symlink', shown) ?? null)
    if (real === null)
      warnings.push(warning('broken-symlink', 'This leads to no file. Mend it, or remove it.', shown))
    const needsHeader = /\.mdc$|\.instructions\.md$/.test(each) || SKILL.test(shown)
    const file = real && shelf.read(real, problems, needsHeader ? warnings : [])
    if (file) found.set(each, file)
  }
  const base = repositoryOf(top) ?? top
  const loads = AGENTS.flatMap(agent => withImports(loadsByName(agent, top, base, found), shelf, warnings))
  if (shelf.files.size === 0)
    warnings.push(warning('empty-folder', `${displayPath(top)} holds no instruction file of a coding agent.`))
  note(
    problems,
    warnings.map(each => ({ ...each, severity: 'warning' })),
  )
  // A file from further up concerns this folder only if an agent that starts here reads it.
  const own = [...found].flatMap(([each, file]) => (isInside(each, top) ? file : []))
  const read = loads.flatMap(({ file, when }) => (when === 'never' ? [] : file))
  return { files: [...new Set([...own, ...read])], loads }
}

import type { AssembledSection, PromptAssembly } from '@deepseek-ai/dsh-system-prompt'
import type { Place } from '../evaluate/lineup.js'
import { keySpan } from '../program/body.js'
import type { Kind, Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { error, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import type { Slot } from './slots.js'
import type { Snapshot } from './snapshot.js'

/** One mounted folder's part in one assembly. */
export interface Share {
  readonly snapshot: Snapshot
  /** How many of Harness's scopes enclose it. */
  readonly depth: number
  readonly slots: Readonly<Record<Kind, readonly Slot[]>>
  /** The slots that Harness asked for text, which are those that no nearer scope shadows. */
  readonly asked: ReadonlySet<Slot>
  textOf(entry: Section): string
  /** Hears which variables came from Harness itself. */
  onHostVariables(names: string[]): void
}

/** Starts the name of the variable that stands for a literal brace. */
export const BRACE_PREFIX = 'dsh_prompt_'

/** An assembly that is under way: its folders, and the depth of the one that gave each default value. */
interface Round {
  shares: Share[]
  defaults: Map<string, number>
}

const rounds = new WeakMap<PromptAssembly, Round>()

/** A folder's values yield to Harness's own, and to those of a folder in a nearer scope. */
function addDefaults(variables: Values, { snapshot, depth }: Share, { defaults }: Round): void {
  const { variables: definitions, defaults: fixed } = snapshot.view
  for (const name of snapshot.used) {
    if (!definitions.has(name)) continue
    const isSet = Object.hasOwn(variables, name) && variables[name] !== undefined
    if (isSet && (fixed[name] === undefined || (defaults.get(name) ?? Infinity) >= depth)) continue
    if (fixed[name] !== undefined) defaults.set(name, depth)
    variables[name] = fixed[name]
  }
}

/** The places that are on, by name, less those whose name a nearer scope of Harness has taken. */
function chosenOf({ slots, asked }: Share, kind: Kind, active: readonly Place[]): Map<string, Place> {
  const chosen = new Map(active.map(place => [place.name, place]))
  for (const slot of slots[kind]) if (!asked.has(slot)) chosen.delete(slot.name)
  return chosen
}

/** Puts each name's chosen entry in its slot, and takes the name's other slots out. */
function fillSlots(
  items: readonly AssembledSection[],
  share: Share,
  kind: Kind,
  chosen: ReadonlyMap<string, Place>,
): AssembledSection[] {
  const own = new Map(
    share.slots[kind].filter(slot => share.asked.has(slot)).map(slot => [slot.hostName, slot]),
  )
  return items.flatMap(item => {
    const slot = own.get(item.name)
    // Another's section, which ours of the same name shadows.
    if (!slot) return chosen.has(item.name) ? [] : [item]
    const place = chosen.get(slot.name)
    if (place?.order !== slot.order) return []
    return [place.section === slot.base ? item : { name: slot.name, text: share.textOf(place.section) }]
  })
}

function applyConditions(assembly: PromptAssembly, shares: readonly Share[]): PromptAssembly {
  const host = { variables: assembly.variables, toolNames: assembly.tools.map(tool => tool.name as string) }
  const problems: Diagnostic[] = []
  let { sections, contexts } = assembly
  let whole: AssembledSection | undefined
  for (const share of shares.toSorted((a, b) => a.depth - b.depth)) {
    const { lineups } = share.snapshot.resolve(host, problems)
    const complete = lineups.section.places.find(({ section }) => section.complete)
    const chosen = chosenOf(share, 'section', lineups.section.places)
    sections = fillSlots(sections, share, 'section', chosen)
    contexts = fillSlots(contexts, share, 'context', chosenOf(share, 'context', lineups.context.places))
    if (whole && chosen.has(whole.name)) whole = undefined
    if (!complete || !chosen.has(complete.name)) continue
    if (whole) {
      const message = `"${whole.name}" in another mounted folder is complete too. Keep one, or give them one name.`
      problems.push(error('multiple-complete', message, keySpan(complete.section, 'complete')))
    }
    whole = { name: complete.name, text: share.textOf(complete.section) }
  }
  throwIfErrors(problems)
  return { ...assembly, sections: whole ? [whole] : sections, contexts }
}

/**
 * A mount's turn in Harness's waterfall. Conditions come after the other listeners, which may still change
 * variables and tools. The first mount applies them for all, farthest scope first, so that shadowing holds.
 */
export async function settle(
  first: PromptAssembly,
  share: Share,
  next: () => Promise<PromptAssembly>,
): Promise<PromptAssembly> {
  const round: Round = rounds.get(first) ?? { shares: [], defaults: new Map() }
  rounds.set(first, round)
  addDefaults(first.variables, share, round)
  if (round.shares.push(share) > 1) return next()

  const assembly = await next()
  const names = Object.keys(assembly.variables).filter(
    name => !round.defaults.has(name) && !name.startsWith(BRACE_PREFIX),
  )
  for (const each of round.shares) each.onHostVariables(names)
  return applyConditions(assembly, round.shares)
}

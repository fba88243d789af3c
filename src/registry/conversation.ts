import { firstChange } from '../cache/first-change.js'
import type { Basis } from '../evaluate/basis.js'
import { basisOf } from '../evaluate/draft.js'
import { fill, isOn } from '../evaluate/fill.js'
import type { Filling } from '../evaluate/filling.js'
import { sectionSegments, toolSegments } from '../evaluate/parts.js'
import { fillingOf, renderContextSnapshot, renderPrompt } from '../evaluate/render.js'
import type { Segment } from '../evaluate/segment.js'
import { cacheRules } from '../providers/rules.js'
import type { ToolSchema } from '../providers/tool.js'
import { attempt, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { checkRequest, type PromptLayer } from './system-prompt.js'
import type { AssembleContext, AssembledPrompt, PromptAssembly } from './types.js'

const CONTEXT_CLEARED = 'There is no runtime context now. Earlier runtime context no longer applies.'

/** The first change to the cached prefix since the last step. */
export interface CacheBreak {
  part: 'tools' | 'system'
  /** The name of the section, or of the tool. */
  section: string
  /** Present when a variable's value changed the text, or switched the section. */
  variable?: string
}

/** What to send for one request of an agent loop. */
export interface ConversationStep {
  /** For `toRequest`, which leaves its context to your history. */
  assembly: AssembledPrompt
  system: string
  readonly tools: ToolSchema[]
  /** Whether `system` differs from the last step's. True on the first step. */
  systemChanged: boolean
  /** Present when the model must be told: add it to the history as a user message. */
  context?: string
  /** Present when the tools or the system prompt differ from the last step's. */
  cacheBreak?: CacheBreak
}

interface Sent {
  system: string
  snapshot: string
  parts: Record<CacheBreak['part'], Segment[]>
  filling: Filling
  basis: Basis
}

/** The variable whose test came out otherwise: for the section, for a block in it, or for a `complete` one. */
function switchOf(name: string, last: Sent, now: Sent): string | undefined {
  const places = [now, last].flatMap(({ basis }) => basis.lineups.section.places)
  for (const { section } of places.filter(place => place.name === name || place.section.complete)) {
    const [before, after] = [last, now].map(({ filling }) => {
      const noting = { ...filling, outcomes: [] as [string, boolean][] }
      if (isOn(section, noting)) fill(section, noting)
      return noting.outcomes
    })
    const changed = after!.find(
      ([variable, holds], index) => before![index]?.[0] === variable && before![index][1] !== holds,
    )
    if (changed) return changed[0]
  }
  return undefined
}

function breakBetween(last: Sent, now: Sent): CacheBreak | undefined {
  const change = firstChange(last.parts, now.parts, cacheRules(now.basis.environment.options).order)
  if (!change) return undefined
  const { part, section, variable = part === 'system' ? switchOf(section, last, now) : undefined } = change
  return { part: part as CacheBreak['part'], section, ...(variable && { variable }) }
}

/** Keeps one agent loop's requests append-only, so that each extends the cached prefix of the one before. */
export class Conversation {
  readonly #prompt: PromptLayer
  readonly #defaults: AssembleContext
  #last: Sent | undefined
  #compacted = false

  /** `defaults` go to every step, whose own fields and variables win. */
  constructor(prompt: PromptLayer, defaults: AssembleContext = {}) {
    checkRequest(defaults)
    this.#prompt = prompt
    this.#defaults = defaults
  }

  /** Assembles the next request. A step that rejects leaves the conversation as it was. */
  async step(request: AssembleContext = {}): Promise<ConversationStep> {
    checkRequest(request)
    const assembly = await this.#prompt.assemble({
      ...this.#defaults,
      ...request,
      scope: request.scope ?? this.#defaults.scope,
      variables: { ...this.#defaults.variables, ...request.variables },
    })
    const last = this.#last
    const now = this.#render(assembly)
    const step: ConversationStep = {
      assembly: Object.assign(assembly, { contextInHistory: true }),
      system: now.system,
      get tools() {
        return assembly.tools
      },
      systemChanged: now.system !== last?.system,
    }

    if (now.snapshot !== (last?.snapshot ?? '')) step.context = now.snapshot || CONTEXT_CLEARED
    else if (this.#compacted && now.snapshot) step.context = now.snapshot

    const isSame = !step.systemChanged && now.parts.tools === last!.parts.tools
    const cacheBreak = last && !isSame && breakBetween(last, now)
    if (cacheBreak) step.cacheBreak = cacheBreak
    this.#last = now
    this.#compacted = false
    return step
  }

  /** Call this after you shorten or summarise the history, so that the next step gives the context again. */
  compacted(): void {
    this.#compacted = true
  }

  #render(assembly: PromptAssembly): Sent {
    const problems: Diagnostic[] = []
    const system = sectionSegments(assembly, 'section', problems)
    const snapshot = attempt(problems, () => renderContextSnapshot(assembly))
    throwIfErrors(problems)
    const basis = basisOf(assembly)
    const { listeners } = this.#prompt.store.plan(basis.environment.scope)
    // One choice of tools keeps one list of names, and only a listener could have edited the tools since.
    const last =
      listeners.length === 0 &&
      basis.toolDependence.length + (this.#last?.basis.toolDependence.length ?? 0) === 0 &&
      basis.tools === this.#last?.basis.tools
        ? this.#last
        : undefined
    const parts = { system, tools: last?.parts.tools ?? toolSegments(assembly, assembly.tools) }
    return {
      system: renderPrompt(assembly),
      snapshot: snapshot!,
      parts,
      filling: { ...fillingOf(assembly, []), values: { ...assembly.variables } },
      basis,
    }
  }
}

import { firstChange } from '../cache/first-change.js'
import { sectionSegments, toolSegments, type Segment } from '../evaluate/segment.js'
import { attempt, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { provenanceOf } from '../evaluate/provenance.js'
import { renderContextSnapshot, renderPrompt } from '../evaluate/render.js'
import type { ResolvedTools } from '../evaluate/tool-set.js'
import type { ToolSchema } from '../providers/tool.js'
import type { AssembleContext, PromptAssembly } from '../evaluate/types.js'
import { cacheRules } from '../providers/rules.js'
import type { AssembledPrompt, PromptLayer } from './system-prompt.js'

const CONTEXT_CLEARED = 'There is no runtime context now. Earlier runtime context no longer applies.'

/** A symbol key survives `{ ...assembly }` and stays out of JSON. */
const IN_HISTORY = Symbol('context is in the history')

/** Whether the assembly is a step's, whose context the caller keeps in the history. */
export function contextIsInHistory(assembly: PromptAssembly): boolean {
  return IN_HISTORY in assembly
}

/** The first change to the cached prefix since the last step. */
export interface CacheBreak {
  part: 'tools' | 'system'
  /** The name of the section, or of the tool. */
  section: string
  /** Present when the change is in a variable's value. */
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
  /** What the tools were copied from, unless a listener could have changed them. */
  toolSource: ResolvedTools | undefined
}

/** Keeps one agent loop's requests append-only, so that each extends the cached prefix of the one before. */
export class Conversation {
  readonly #prompt: PromptLayer
  readonly #defaults: AssembleContext
  #last: Sent | undefined
  #compacted = false

  /** `defaults` go to every step, whose own fields and variables win. */
  constructor(prompt: PromptLayer, defaults: AssembleContext = {}) {
    this.#prompt = prompt
    this.#defaults = defaults
  }

  /** Assembles the next request. A step that rejects leaves the conversation as it was. */
  async step(request: AssembleContext = {}): Promise<ConversationStep> {
    const assembly = await this.#prompt.assemble({
      ...this.#defaults,
      ...request,
      scope: request.scope ?? this.#defaults.scope,
      variables: { ...this.#defaults.variables, ...request.variables },
    })
    const last = this.#last
    const now = this.#render(assembly)
    const step: ConversationStep = {
      assembly: Object.assign(assembly, { [IN_HISTORY]: true }),
      system: now.system,
      get tools() {
        return assembly.tools
      },
      systemChanged: now.system !== last?.system,
    }

    if (now.snapshot !== (last?.snapshot ?? '')) step.context = now.snapshot || CONTEXT_CLEARED
    else if (this.#compacted && now.snapshot) step.context = now.snapshot

    if (last && (step.systemChanged || now.parts.tools !== last.parts.tools)) {
      const change = firstChange(
        last.parts,
        now.parts,
        cacheRules(provenanceOf(assembly)!.plan.options).order,
      )
      if (change) {
        const { part, section, variable } = change
        step.cacheBreak = { part: part as CacheBreak['part'], section, ...(variable && { variable }) }
      }
    }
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
    const provenance = provenanceOf(assembly)!
    const toolSource = provenance.plan.listeners.length === 0 ? provenance.tools : undefined
    const tools =
      toolSource && toolSource === this.#last?.toolSource ? this.#last.parts.tools : toolSegments(assembly)
    return { system: renderPrompt(assembly), snapshot: snapshot!, parts: { system, tools }, toolSource }
  }
}

import { formatNumber } from '../syntax/numbers.js'
import type { Source, Span } from '../syntax/source.js'
import { savedBytes } from '../syntax/text.js'
import { AGENTS, kindOf, SKILL, SKILL_CAPS, type Agent, type InstructionKind } from './agents.js'
import { headerOf, withoutComments } from './file.js'

/** A file as one agent takes it. */
interface Reading {
  agent: Agent
  role?: InstructionKind['role']
  /** The bytes that files further up take of the agent's cap. */
  before?: number
}

/** Where in a file's text the agent stops reading, if it does. Its caps count the bytes on disk. */
export function cutOf(source: Source, { agent, role, before = 0 }: Reading): number | undefined {
  if (role === 'skill') return undefined
  const bytes = savedBytes(source)
  if (bytes.length > (agent.skipsOverBytes ?? Infinity)) return 0
  const room = Math.max(0, (agent.cutsAtBytes ?? Infinity) - before)
  if (bytes.length <= room) return undefined
  const kept = new TextDecoder().decode(bytes.subarray(0, room), { stream: true }).replace(/\r\n?/g, '\n')
  return source.text.slice(kept.length).trim() ? kept.length : undefined
}

/** How the agents take a file that is judged by its name alone. One that is only a fallback may well be unread. */
export function readingsOf({ file }: Source): Reading[] {
  return AGENTS.flatMap(agent => {
    const kind = kindOf(agent, file)
    return kind && !(kind.yieldsTo && agent.yieldsEverywhere) ? { agent, role: kind.role } : []
  })
}

/** Each cap that a file is over. */
export function* overCaps(
  source: Source,
  readings: readonly Reading[],
): Generator<{ at: Span; message: string }> {
  for (const reading of readings) {
    const { agent, role, before = 0 } = reading
    const { name, cutsAtBytes, skipsOverBytes = 0, warnsAtCharacters = Infinity } = agent
    const cut = cutOf(source, reading)
    if (cut !== undefined) {
      const size = `This file is ${formatNumber(savedBytes(source).length)} bytes`
      const shared = before > 0 ? `, and those in the folders above it are ${formatNumber(before)}` : ''
      const message = cutsAtBytes
        ? `${size}${shared}. By default ${name} reads only the first ${cutsAtBytes / 1024} KiB${shared && ' of them all'}, so it never sees the text from here on. Shorten it, or move parts to files that it names.`
        : `${size}, and ${name} skips one over ${skipsOverBytes / 1024 ** 2} MiB. Split it.`
      yield { at: { source, offset: cut }, message }
    } else if (role !== 'skill' && source.text.length > warnsAtCharacters) {
      const { length } = agent.stripsComments ? withoutComments(source.text) : source.text
      const message = `This file is ${formatNumber(length)} characters, over the ${formatNumber(warnsAtCharacters)} from which ${name} may warn that it hurts performance. It is still read whole. Move parts to rules or skills that load when needed.`
      if (length > warnsAtCharacters) yield { at: { source, offset: warnsAtCharacters }, message }
    }
  }
  if (!SKILL.test(source.file)) return
  const { fields } = headerOf(source, [])
  for (const [key, most] of Object.entries(SKILL_CAPS)) {
    const length = [...(fields.get(key)?.text ?? '')].length
    const message = `This ${key} is ${formatNumber(length)} characters, and the Agent Skills format allows ${formatNumber(most)}. Shorten it.`
    if (length > most) yield { at: fields.get(key)!.at, message }
  }
}

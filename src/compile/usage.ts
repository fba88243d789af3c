// How a program's templates use each variable: what its type, and the part of its value to ship, follow from.
import { isSection, type Program } from '../program/program.js'
import { partialsIn } from '../program/uses.js'
import { walkDefinition, type Guard } from '../program/walk.js'
import { VARIABLE_NAME } from '../syntax/expression.js'
import { memo } from '../syntax/memo.js'

interface ScopedUse {
  /** Of the section or tool that has it. */
  readonly scope: string
  readonly path: readonly string[]
  readonly role: 'print' | 'loop' | 'test'
  /** It prints with no test of the variable's fields around it, which might be what lets a field be absent. */
  readonly isNeeded: boolean
}

/** How a value is used, and each of its fields. A list's items are the field `ITEM`. */
export interface UseTree {
  readonly roles: Set<ScopedUse['role']>
  readonly fields: Map<string, UseTree>
  isNeeded: boolean
}

export function useTreeOf(uses: readonly ScopedUse[]): UseTree {
  const empty = (): UseTree => ({ roles: new Set(), fields: new Map(), isNeeded: false })
  const top = empty()
  for (const { path, role, isNeeded } of uses) {
    let usage = top
    for (const step of path) {
      usage = usage.fields.getOrInsertComputed(step, empty)
      usage.isNeeded ||= isNeeded
    }
    usage.roles.add(role)
  }
  return top
}

function testsFieldOf(name: string, guard: Guard | undefined): boolean {
  if (!guard) return false
  const isTest =
    !guard.isLoop && guard.terms.some(({ variable, path }) => variable === name && path.length > 0)
  return isTest || testsFieldOf(name, guard.outer)
}

export const usesByName = memo((program: Program): ReadonlyMap<string, readonly ScopedUse[]> => {
  const partials = partialsIn(program.scopes)
  const byName = new Map<string, ScopedUse[]>()
  for (const { name: scope, definitions } of program.scopes)
    for (const each of definitions) {
      if (!isSection(each) && each.kind !== 'tool') continue
      walkDefinition(each, partials, step => {
        if (!('variable' in step) || !VARIABLE_NAME.test(step.variable ?? '')) return
        const { variable: name = '', path, role, guard } = step
        const use = { scope, path, role, isNeeded: role === 'print' && !testsFieldOf(name, guard) }
        if (!byName.get(name)?.push(use)) byName.set(name, [use])
      })
    }
  return byName
})

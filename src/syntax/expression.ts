import type { Reference, Term, Test } from './tree.js'

export const VARIABLE_NAME = /^[a-z][a-z0-9_]*$/
export const VARIABLE_NAME_RULE = 'A name is a lower-case letter, then lower-case letters, digits or "_".'
export const LOOP_NAMES = ['@index', '@number', '@first', '@last']
export const TOOL_LIST = '@tools'

const PATH =
  /^(?:[a-z][a-z0-9_]*(?:\.[A-Za-z_$][\w$-]*){0,32}|@(?:index|number|first|last|tools(?:\.length)?))$/
const TOOL = /^tool:[^\s"']+$/
const WORD = /"[^"]*"|'[^']*'|[=!]=|[^\s"'=!]+|\S/g
const NO_FIELDS: readonly string[] = []
const FORMS =
  'A test is name, name == "text", name != "text" or tool:name, with "not" before it, or "and" or "or" between.'

/** The same text as V8 keeps a property's name, which it then compares and looks up without reading it. */
function asKey(name: string): string {
  return Object.keys({ [name]: true })[0]!
}

export function parseReference(written: string, offset: number): Reference | undefined {
  if (!PATH.test(written)) return undefined
  const [name, ...fields] = written.split('.').map(asKey)
  return { name: name!, fields: fields.length > 0 ? fields : NO_FIELDS, offset, length: written.length }
}

export function toolNamed(written: string): string | undefined {
  return TOOL.test(written) ? written.slice('tool:'.length) : undefined
}

export function toTerm(
  { name, fields, offset, length }: Reference,
  rest: Partial<Pick<Term, 'tool' | 'not' | 'oneOf'>>,
): Term {
  return {
    name,
    fields,
    offset,
    length,
    tool: rest.tool ?? false,
    not: rest.not ?? false,
    oneOf: rest.oneOf ?? null,
  }
}

/** The test that is written at `base`, or a sentence that says what is wrong with it. */
export function parseTest(written: string, base: number): Test | string {
  const words = [...written.matchAll(WORD)]
  const terms: Term[] = []
  const joints = new Set<string>()
  for (let at = 0; ; at++) {
    // Alone, or before an operator, `not` is a variable's name.
    const not = words[at]?.[0] === 'not' && /^[\w@]/.test(words[at + 1]?.[0] ?? '')
    const { 0: word, index } = words[not ? ++at : at] ?? { 0: '', index: 0 }
    const tool = toolNamed(word)
    const reference = tool
      ? { name: tool, fields: NO_FIELDS, offset: base + index, length: word.length }
      : parseReference(word, base + index)
    if (!reference)
      return /^[A-Za-z][\w-]*$/.test(word) ? `"${word}" is not a variable name. ${VARIABLE_NAME_RULE}` : FORMS

    const operator = words[++at]?.[0]
    const compares = !tool && (operator === '==' || operator === '!=')
    const quoted = compares ? (words[at + 1]?.[0] ?? '') : '""'
    if (!/^["'][^]/.test(quoted))
      return `What follows ${operator} must be text in quotes, as in mode ${operator} "plan".`
    if (compares) at += 2
    terms.push(
      toTerm(reference, {
        tool: !!tool,
        not: not !== (operator === '!='),
        oneOf: compares ? [quoted.slice(1, -1)] : null,
      }),
    )

    const joint = words[at]?.[0]
    if (joint === undefined) return { any: joints.has('or'), terms }
    if (joint !== 'and' && joint !== 'or') return FORMS
    if (joints.add(joint).size > 1)
      return 'A test joins its terms all by "and" or all by "or". Nest two blocks to mix them.'
  }
}

// What can be known to be wrong with a template in every one of its branches, before any is taken.
import { partialNamed, spanIn, type Body } from '../program/body.js'
import type { Switch } from '../program/condition.js'
import { fieldOf, typeOf, type TypeDeclaration } from '../program/declaration.js'
import { ITEM, walkBody, type Step, type Subject } from '../program/walk.js'
import { error, note, type Details, type Diagnostic } from '../syntax/diagnostic.js'
import { LOOP_NAMES, TOOL_LIST } from '../syntax/expression.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { memo } from '../syntax/memo.js'
import { nearest, onlyNearest, suggest } from '../syntax/suggest.js'
import type { Extent, Reference } from '../syntax/tree.js'
import { choicesOf } from './conform.js'
import type { Filling } from './filling.js'
import { factsOf, type Environment } from './view.js'

/** The codes of faults against a declared type. */
export const TYPE_CODES = ['invalid-type', 'unknown-field']

const BOOLEANS = ['true', 'false']

const TOOLS: TypeDeclaration = {
  type: 'array',
  items: { properties: { name: { type: 'string' }, description: {} } },
}

export interface Checked {
  readonly problems: readonly Diagnostic[]
  /** Where it names a variable or a tool that its scope lacks, and that only the caller could still bring. */
  readonly strangers: readonly Step[]
}

/** A problem at a place in a template. Without a file to point at, it names the section. */
export function faultIn(
  body: Body,
  { offset, length }: Extent,
  code: string,
  message: string,
  details?: Details,
): Diagnostic {
  const at = spanIn(body, offset, length)
  return error(code, at ? message : `Section "${body.name}", offset ${offset}: ${message}`, at, details)
}

/** A tag as it is written, with its last `word` replaced. */
export function rewritten(
  { template }: Body,
  { offset, length }: Extent,
  word: string,
  replacement: string | undefined,
): string | undefined {
  const written = template.text.slice(offset, offset + length)
  const at = written.lastIndexOf(word)
  return replacement === undefined || at < 0
    ? undefined
    : written.slice(0, at) + replacement + written.slice(at + word.length)
}

/** The declaration at the end of a subject's path, if there is one, or the field that leads nowhere. */
export function declarationOf(
  { variable = '', path }: Subject,
  environment: Environment,
): { declared?: TypeDeclaration; lacks?: string } {
  let declared = variable === TOOL_LIST ? TOOLS : factsOf(environment, variable)?.declared
  for (const step of path) {
    const type = typeOf(declared)
    if (!declared || !type || (type === 'object' && !declared.properties)) return {}
    const inner =
      step === ITEM
        ? declared.items
        : type === 'array' && step === 'length'
          ? { type: 'integer' as const }
          : fieldOf(declared, step)
    if (!inner && step !== ITEM) return { declared, lacks: step }
    declared = inner
  }
  return { declared }
}

function checkType(step: Step & Subject, environment: Environment): Diagnostic | undefined {
  const { declared, lacks } = declarationOf(step, environment)
  const type = typeOf(declared)
  if (!declared || !type) return undefined
  const { body, node } = step as Step & { node: Reference }
  const subject = `"${[node.name, ...node.fields].join('.')}"`
  const reject = (message: string): Diagnostic => faultIn(body, node, 'invalid-type', message)
  if (lacks !== undefined) {
    const fields = Object.keys(declared.properties ?? {})
    const fix = rewritten(body, node, lacks, onlyNearest(lacks, fields))
    return faultIn(
      body,
      node,
      'unknown-field',
      `${subject} is not declared: there is no field "${lacks}". ${suggest(lacks, fields)}`,
      { fix },
    )
  }
  const isWhole = type === 'array' || type === 'object'
  if (step.role === 'loop' && type !== 'array')
    return reject(`${subject} is not declared as a list, so #each cannot go through it.`)
  if (step.role === 'print' && isWhole && !declared.format)
    return reject(`${subject} is declared as an ${type}. ${WHOLE_ADVICE}`)
  const texts = (step.role === 'test' && step.node.oneOf) || []
  const choices = isWhole ? [] : type === 'boolean' ? BOOLEANS : declared.enum
  const wrong = texts.find(
    text => choices && !choicesOf(choices).has(text) && !choices.some(each => isSameText(String(each), text)),
  )
  return wrong === undefined
    ? undefined
    : reject(
        `${subject} can never be "${wrong}". ${isWhole ? `It is an ${type}.` : suggest(wrong, choices!.map(String))}`,
      )
}

export const WHOLE_ADVICE = 'Print its fields, go through it with #each, or declare "format": "json".'

/** Exact, but for the case of `true` and `false`, which differs between languages. */
export function isSameText(a: string, b: string): boolean {
  return (
    a === b || (a.length === b.length && /^(?:true|false)$/i.test(a) && a.toLowerCase() === b.toLowerCase())
  )
}

function check(top: Body, environment: Environment): Checked {
  const { partials, knownTools } = environment
  const problems: Diagnostic[] = []
  const strangers: Step[] = []
  walkBody(top, partials, step => {
    if (step.role === 'text' || problems.length >= MOST_FAULTS) return
    const { body, node } = step
    const reject = (code: string, message: string, fix?: string): void =>
      void problems.push(faultIn(body, node, code, message, { fix }))
    if (step.role === 'fault') return reject(step.node.code, step.node.message, step.node.fix)
    const { name } = step.node
    if (step.role === 'partial') {
      const partial = partialNamed(partials, name)
      if (partial) return note(problems, partial.unreadable ?? [])
      const rule = /(?:^|\/)_/.test(name) ? '' : ' Some part of its path must start with "_".'
      const names = Object.keys(partials)
      return reject(
        'unknown-partial',
        `No partial is named "${name}".${rule} ${suggest(name, names)}`,
        rewritten(body, node, name, onlyNearest(name, names)),
      )
    }
    if (!('variable' in step)) {
      // What `requires` names is checked with the settings, in every scope.
      if (!knownTools.includes(name) && (top as Switch).key !== 'requires') strangers.push(step)
    } else if (LOOP_NAMES.includes(step.variable!))
      reject('invalid-block', `${name} stands only inside {{#each}}.`)
    else if (step.variable === name && name !== TOOL_LIST && !factsOf(environment, name)) strangers.push(step)
    else note(problems, [checkType(step, environment) ?? []].flat())
  })
  return { problems, strangers }
}

const checksUnder = memo((environment: Environment) => memo((body: Body) => check(body, environment)))

export function checkBody(body: Body, environment: Environment): Checked {
  return checksUnder(environment)(body)
}

/** Reports the strangers that `values` and the tools on offer do not account for. */
export function reportStrangers(
  { strangers }: Checked,
  { environment, values, knownTools, problems }: Filling,
): void {
  let room = MOST_FAULTS
  for (const step of strangers) {
    const { body, node } = step as Step & { node: Reference }
    const { name } = node
    const isTool = !('variable' in step)
    if (isTool ? knownTools.includes(name) : Object.hasOwn(values, name)) continue
    if (room-- === 0) return
    const names = problems.length >= MOST_FAULTS ? [] : isTool ? knownTools : Object.keys(values)
    const likely = nearest(name, names)
    const place = likely && !isTool ? factsOf(environment, likely)?.position : undefined
    const hint = likely
      ? `Did you mean "${likely}"${place ? ` (${place.file}:${place.line})` : ''}?`
      : isTool
        ? 'Define it, or list it under "knownTools" in dsh-prompt.json if code registers it.'
        : step.guard?.isLoop && step.guard.holds
          ? `For a field of the item, write {{this.${name}}}.`
          : `${giveAdvice(name)}, set it in vars.json, or declare it under "variables" in dsh-prompt.json.`
    const noun = isTool ? 'tool' : 'variable'
    const fix = node.fields.includes(name) ? undefined : rewritten(body, node, name, onlyNearest(name, names))
    const problem = faultIn(
      body,
      node,
      isTool ? 'unknown-tool' : 'unknown-variable',
      `No ${noun} is named "${name}". ${hint}`,
      { fix },
    )
    problems.push(place ? { ...problem, related: [{ ...place, message: `"${likely}" is here.` }] } : problem)
  }
}

/** `--var` gives only text. */
export function giveAdvice(name: string, type?: string): string {
  const flag = type === 'array' || type === 'object' ? '--vars FILE.json' : `--var ${name}=…`
  return `Give it with ${flag} (in code, "variables")`
}

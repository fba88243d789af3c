import { isRecord, type JsonPath } from '../../syntax/json.js'
import { formatNumber } from '../../syntax/numbers.js'
import { list } from '../fields.js'
import type { ReadTool } from '../types.js'
import {
  hasType,
  isPointer,
  nodesOf,
  optionalOf,
  propertiesOf,
  recursionIn,
  resolve,
  type SchemaNode,
} from './json-schema.js'
import type { Certainty, Policy, Rejection } from './policy.js'

/** What is refused, as a phrase, and the cure. The path leads into the schema. */
type Fault = readonly [path: JsonPath, what: string, cure: string, certainty?: Certainty, cause?: string]

const quoted = (text: unknown): string => JSON.stringify(String(text).slice(0, 100))

/** The property or definition that a node belongs to. */
function nameOf({ path }: SchemaNode): string {
  const at = path.findLastIndex(
    (step, index) => index < path.length - 1 && /^properties$|def/.test(String(step)),
  )
  return at < 0 ? 'the top level' : quoted(path[at + 1])
}

function* commonFaults(nodes: readonly SchemaNode[], policy: Policy): Generator<Fault> {
  const root = nodes[0]!.schema
  const { keys, notAtTop, arrayWithoutItems, danglingRef } = policy
  for (const key of notAtTop?.[0] ?? [])
    if (root[key] !== undefined)
      yield [
        [key],
        `"${key}" at the top of a schema`,
        'Move it into a property, or say it in the description.',
        notAtTop![1],
      ]
  for (const key of keys ? propertiesOf(root) : [])
    if (!keys![0].test(key))
      yield [['properties', key], `the parameter name ${quoted(key)}`, `Use ${keys![1]}.`, keys![2]]
  // Below an `$id`, a pointer leads from there.
  const hasOneRoot = nodes.every(({ schema }) => schema === root || schema.$id === undefined)
  for (const node of nodes) {
    const { schema, path } = node
    if (arrayWithoutItems && hasType(schema, 'array') && schema.items === undefined) {
      const isDescribed = ['prefixItems', 'anyOf', 'oneOf', '$ref'].some(key => key in schema)
      const what = `an array without "items" (${nameOf(node)})`
      yield [[...path, 'type'], what, 'Say what it holds.', isDescribed ? 'unsure' : arrayWithoutItems]
    }
    const ref = schema.$ref
    if (hasOneRoot && isPointer(ref) && resolve(root, ref) === undefined)
      yield [
        [...path, '$ref'],
        `the reference ${quoted(ref)}, which leads nowhere`,
        'Add its definition, or correct it.',
        danglingRef,
        ref,
      ]
  }
}

function* openObjects(nodes: readonly SchemaNode[]): Generator<Fault> {
  for (const node of nodes) {
    const { additionalProperties } = node.schema
    const isObject = hasType(node.schema, 'object') || (node.path.length === 0 && 'properties' in node.schema)
    if (!isObject || additionalProperties === false) continue
    // The guides make no exception for a map or for an empty object, but no error message is known for them.
    const isBare =
      isRecord(additionalProperties) ||
      (additionalProperties === undefined && propertiesOf(node.schema).length === 0)
    const path = additionalProperties === undefined ? node.path : [...node.path, 'additionalProperties']
    const what = `a strict object without "additionalProperties": false (${nameOf(node)})`
    yield [path, what, 'Set that, or turn "strict" off.', isBare ? 'unsure' : undefined]
  }
}

function* keywords(nodes: readonly SchemaNode[], refused: readonly string[]): Generator<Fault> {
  for (const { schema, path } of nodes)
    for (const key of refused)
      if (schema[key] !== undefined)
        yield [
          [...path, key],
          `"${key}" in a strict schema`,
          'Say it in the description, or turn "strict" off.',
          undefined,
          key,
        ]
}

const sum = <T>(items: readonly T[], count: (item: T) => number): number =>
  items.reduce((total, item) => total + count(item), 0)

function* openAiStrict(nodes: readonly SchemaNode[]): Generator<Fault> {
  const root = nodes[0]!.schema
  if (root.type !== undefined && root.type !== 'object')
    yield [['type'], 'a strict schema that is not an object', 'Wrap it in one.']
  yield* openObjects(nodes)
  yield* keywords(nodes, ['allOf', 'not', 'if'])
  for (const { schema, path } of nodes) {
    const optional = optionalOf(schema)
    if (optional.length === 0) continue
    const names = optional.slice(0, 10).map(quoted).join(', ') + (optional.length > 10 ? ' and more' : '')
    const cure = 'List every property there, and let an optional one be null.'
    yield [
      [...path, 'properties', optional[0]!],
      `a strict schema that leaves ${names} out of "required"`,
      cure,
    ]
  }
  const wordsOf = ({ schema }: SchemaNode): unknown[] => [
    ...propertiesOf(schema),
    ...propertiesOf({ properties: schema.$defs ?? schema.definitions }),
    ...list(schema.enum),
    schema.const,
  ]
  const limits = [
    [5000, 'properties', sum(nodes, ({ schema }) => propertiesOf(schema).length)],
    [10, 'levels of objects', nodes.reduce((most, { depth }) => Math.max(most, depth), 0)],
    [1000, 'enum values', sum(nodes, ({ schema }) => list(schema.enum).length)],
    [
      120_000,
      'characters of names and values',
      sum(nodes.flatMap(wordsOf), word => (typeof word === 'string' ? word.length : 0)),
    ],
  ] as const
  for (const [most, what, count] of limits)
    if (count > most)
      yield [
        ['properties'],
        `a strict schema with ${formatNumber(count)} ${what}`,
        `It takes ${formatNumber(most)}.`,
      ]
}

const BOUNDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'maxItems',
]

function* anthropicStrict(nodes: readonly SchemaNode[]): Generator<Fault> {
  yield* openObjects(nodes)
  yield* keywords(nodes, BOUNDS)
  for (const { schema, path } of nodes) {
    if (Number(schema.minItems) > 1)
      yield [[...path, 'minItems'], '"minItems" over 1 in a strict schema', 'Use 0 or 1.']
    if (typeof schema.$ref === 'string' && !schema.$ref.startsWith('#'))
      yield [[...path, '$ref'], 'an external reference in a strict schema', 'Copy it into "$defs".']
  }
  const recursion = recursionIn(nodes)
  if (recursion)
    yield [[...recursion.path, '$ref'], 'a strict schema that refers to itself', 'Turn "strict" off.']
}

/** Anthropic's limits on all the strict tools of a request. */
const STRICT_TOTALS: readonly (readonly [number, string, (nodes: readonly SchemaNode[]) => number])[] = [
  [20, 'strict tools', () => 1],
  [24, 'optional parameters in strict tools', nodes => sum(nodes, ({ schema }) => optionalOf(schema).length)],
  [
    16,
    'parameters of strict tools with a union type',
    nodes =>
      nodes.filter(
        ({ schema, path }) => path.at(-2) === 'properties' && (schema.anyOf || list(schema.type).length > 1),
      ).length,
  ],
]

/** A tool of a request or a folder. A provider's built-in tool is undefined. */
export type CheckedTool = ReadTool | undefined

export function* schemaRejections(tools: readonly CheckedTool[], general: Policy): Generator<Rejection> {
  const [dialect, strictly] = general.strict ?? []
  const totals = STRICT_TOTALS.map(() => 0)
  for (const [index, entry] of tools.entries()) {
    if (!entry?.parametersPath) continue
    const { name, parameters, strict, defer_loading } = entry.tool
    const policy = {
      ...general,
      ...(strict && general.whenStrict),
      ...(entry.parametersPath.at(-1) === 'parameters' && general.underParameters),
    }
    const nodes = nodesOf(parameters)
    const faults = [...commonFaults(nodes, policy)]
    const own = strict && dialect ? (dialect === 'openai' ? openAiStrict : anthropicStrict)(nodes) : []
    for (const fault of own) faults.push(fault)
    for (const [path, what, cure, certainty = strictly!, cause] of faults)
      yield {
        say: rejects => `In the tool ${quoted(name)}, ${rejects} ${what}. ${cure}`,
        certainty,
        tool: index,
        path: ['parameters', ...path],
        cause: cause && `${name} ${cause}`,
      }
    if (!strict || dialect !== 'anthropic' || defer_loading) continue
    for (const [at, [most, what, count]] of STRICT_TOTALS.entries()) {
      const wasWithin = totals[at]! <= most
      if ((totals[at]! += count(nodes)) <= most || !wasWithin) continue
      const say: Rejection['say'] = rejects =>
        `With the tool ${quoted(name)}, there are over ${most} ${what}, which ${rejects}. Turn "strict" off on some tools.`
      yield { say, certainty: strictly!, tool: index, path: ['strict'], cause: what }
    }
  }
}

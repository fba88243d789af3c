import { isRecord, type JsonPath } from '../syntax/json.js'
import { items, type Fields } from './fields.js'
import { MARKER_KEYS } from './tool-entry.js'
import type { CallBlock, CapturedRequest } from './types.js'

/** The paths that were read, as a tree. A leaf was read whole. */
type Tree = Map<string | number, Tree>

const PASSED_OVER = [
  // These say how to read what stands beside them, or where the history is.
  ...[...MARKER_KEYS, 'type', 'previous_response_id'],
  // These shape only the reply.
  ...[
    'max_tokens',
    'max_output_tokens',
    'max_completion_tokens',
    'temperature',
    'top_p',
    'stream',
    'stream_options',
    'top_k',
    'stop',
    'stop_sequences',
    'seed',
    'inferenceConfig',
  ],
  // These are not shown to the model.
  ...['metadata', 'user', 'store', 'container'],
]

function isEmpty(value: unknown): boolean {
  return value == null || (typeof value === 'object' && Object.keys(value).length === 0)
}

/** What a body holds beside its model, tools, system text and messages: settings, above all. */
export function restOf(
  body: Fields,
  blocks: readonly CallBlock[],
  model: JsonPath | undefined,
): CapturedRequest['rest'] {
  const read: Tree = new Map()
  const paths = blocks.map(({ part, path }) => (part === 'messages' ? path.slice(0, 2) : path))
  for (const path of [...paths, model ?? []]) {
    let tree = read
    for (const step of path) tree = tree.getOrInsertComputed(step, () => new Map())
  }

  const rest: CapturedRequest['rest'] = []
  const visit = (value: unknown, path: JsonPath, tree: Tree | undefined): void => {
    if (!tree) {
      const isMarker = isRecord(value) && 'cachePoint' in value
      if (!isEmpty(value) && !isMarker && !PASSED_OVER.includes(path.at(-1) as string))
        rest.push({ path, value })
    } else if (tree.size > 0 || path.length === 0) {
      const children = isRecord(value)
        ? Object.entries(value).map(([key, child]) => [child, [...path, key]] as const)
        : items(value, path)
      for (const [child, at] of children) visit(child, at, tree.get(at.at(-1)!))
    }
  }
  visit(body, [], read)
  return rest
}

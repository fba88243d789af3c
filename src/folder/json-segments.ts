import { toolSegment, type Segment } from '../cache/segment.js'
import { formatPath, type JsonPath } from '../core/json.js'
import type { JsonFile } from './json-file.js'
import { traceTool, type PlacedTool } from './tools-file.js'

/** A JSON string as a segment. Nothing says how often it changes, so it counts as fixed. */
export function stringSegment(json: JsonFile, path: JsonPath, text: string, name: string): Segment {
  const trace: Segment['trace'] = offset => ({ at: json.spanInString(path, offset), path: formatPath(path) })
  return { name, lead: '', text, changes: 'never', prefix: 'never', trace }
}

export function placedToolSegments(json: JsonFile, tools: readonly PlacedTool[]): Segment[] {
  return tools.map((placed, index) =>
    toolSegment(placed, index, 'never', offset => {
      const { at, path } =
        offset === 0 ? { at: json.span(placed.path), path: placed.path } : traceTool(json, placed, offset)
      return { at, path: formatPath(path) }
    }),
  )
}

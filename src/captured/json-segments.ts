import { toolSegment, type Segment } from '../evaluate/segment.js'
import { formatPath, type JsonPath } from '../syntax/json.js'
import type { JsonFile } from '../syntax/json-file.js'
import { traceTool, type PlacedTool } from '../program/tools-file.js'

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

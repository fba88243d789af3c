import { error, type Diagnostic } from '../syntax/diagnostic.js'
import type { Source } from '../syntax/source.js'
import { toPartial, type PartialBody } from './body.js'
import { GLOBAL } from './scope.js'
import { readSectionFile } from './section-file.js'

/** Whatever would decide where a section goes. In a partial it would be passed over in silence. */
const SECTION_ONLY = [
  'scope',
  'when',
  'unless',
  'requires',
  'complete',
  'kind',
  'cacheable',
  'priority',
] as const

export function readPartial(source: Source, path: string, problems: Diagnostic[]): PartialBody {
  const { text, origin, interpolate = true } = readSectionFile(source, path, problems)
  for (const key of SECTION_ONLY) {
    const message = `A partial takes no "${key}". Set it in the file that includes this one, or use {{#if}}.`
    if (origin.keys[key]) problems.push(error('invalid-frontmatter', message, origin.keys[key]))
  }
  return { ...toPartial(path, text, GLOBAL, interpolate), origin }
}

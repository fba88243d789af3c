import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { edited, makeInput, sectionFile, VALUES, writeFolder } from './input.js'

/** A directory with the input as the folder `prompts`, and as JSON for the library's steps. */
export function makeProject({ root, prompts }, { count, scopes, withTools = false }) {
  const { sections, tools } = makeInput({ prompts, count, scopes })
  const cwd = mkdtempSync(join(root, 'project-'))
  const folder = join(cwd, 'prompts')
  const input = join(cwd, 'input.json')
  writeFolder(folder, { sections, tools: withTools ? tools : undefined })
  writeFileSync(input, JSON.stringify({ sections, tools, values: VALUES }))
  // The saves stride through the folder from its middle, and none repeats an earlier text.
  const fileAt = turn => sectionFile(folder, edited(sections[((count >> 1) + turn * 7) % count], turn))
  const save = turn => writeFileSync(fileAt(turn).path, fileAt(turn).text)
  return { cwd, folder, input, fileAt, save }
}

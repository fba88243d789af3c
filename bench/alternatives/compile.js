import { readFileSync } from 'node:fs'
import { renderPrompt } from '@deepseek-ai/dsh-system-prompt'
import glob from 'fast-glob'
// As npm installs it: the product's copy is given another js-yaml.
import matter from 'stock-gray-matter'
import { harnessRegistry } from './registry.js'

/** A prompt folder's text, with no checks beyond those of the libraries. `read` may be async. */
export async function compile(folder, read = readFileSync) {
  const sections = []
  for (const file of glob.sync('**/*.md', { cwd: folder })) {
    const { data, content } = matter(await read(`${folder}/${file}`, 'utf8'))
    sections.push({ name: data.name, order: data.order, text: content.trim() })
  }
  const registry = await harnessRegistry(sections, JSON.parse(await read(`${folder}/vars.json`, 'utf8')))
  return renderPrompt(await registry.assemble())
}

import { readFileSync } from 'node:fs'
import { renderPrompt } from '@deepseek-ai/dsh-system-prompt'
import glob from 'fast-glob'
import matter from 'gray-matter'
import { harnessRegistry } from './registry.js'

/** A prompt folder's text, with no checks beyond those of the libraries. */
export async function compile(folder) {
  const sections = glob.sync('**/*.md', { cwd: folder }).map(file => {
    const { data, content } = matter(readFileSync(`${folder}/${file}`, 'utf8'))
    return { name: data.name, order: data.order, text: content.trim() }
  })
  const registry = await harnessRegistry(sections, JSON.parse(readFileSync(`${folder}/vars.json`, 'utf8')))
  return renderPrompt(await registry.assemble())
}

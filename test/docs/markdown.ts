import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../helpers.js'

export const read = path => readFileSync(join(ROOT, path), 'utf8')

/** The code blocks of one language in a page. */
export const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(match => match[1])

export const code = text => `\`${text}\``

export const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map(row => `| ${row.join(' | ')} |\n`).join('')

export const list = entries => entries.map(([term, text]) => `- ${term}: ${text}\n`).join('')

// The benchmark's input: seeded text, or real prompts cut to the same size.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import glob from 'fast-glob'

const SECTION_BYTES = 1300
const TOOLS = 19
export const VALUES = { product: 'Acme Deploy', cwd: '/srv/acme', team: 'platform' }
const NAMES = Object.keys(VALUES)
const ODD = ['缓存命中', 'naïve', 'プロンプト', '✅', '→', 'Größe', '—']

/** Numbers in [0, 1), the same on every run. */
function seeded(state) {
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
}

/** Words are drawn from TypeScript's DOM documentation, so common words and rare identifiers mix as in real text. */
function generated() {
  const source = glob.sync('node_modules/@typescript/*/lib/lib.dom.d.ts', {
    cwd: dirname(import.meta.dirname),
    absolute: true,
  })[0]
  const words = readFileSync(source, 'utf8')
    .match(/(?<=^ *\* )[A-Z].*/gm)
    .flatMap(line => line.match(/[A-Za-z]+/g))
  const random = seeded(7)
  const pick = list => list[Math.floor(random() * list.length)]
  const some = (least, most, make) => Array.from({ length: least + random() * (most - least + 1) }, make)
  const word = () => {
    const roll = random()
    if (roll < 0.003) return pick(ODD)
    if (roll < 0.02) return String(Math.floor(random() * 5000))
    return roll < 0.05 ? `\`${pick(words)}\`` : pick(words)
  }
  const sentence = () => `${some(5, 16, word).join(' ')}.`
  const call = () => `const ${pick(words)} = ${pick(words)}({ ${pick(words)}: ${word()} })`
  const prose = () => some(1, 3, sentence).join(' ')
  const list = () => some(2, 3, () => `- ${sentence()}`).join('\n')
  const code = () => `\`\`\`js\n${some(1, 3, call).join('\n')}\n\`\`\``
  const property = () => [pick(words), { type: pick(['string', 'number']), description: prose() }]
  return {
    body() {
      const size = SECTION_BYTES * (0.4 + random())
      let text = `## ${some(2, 4, word).join(' ')}`
      while (text.length < size) text += `\n\n${pick([prose, prose, list, code])()}`
      return text
    },
    tools: Array.from({ length: TOOLS }, (_, index) => ({
      name: `tool_${String(index).padStart(2, '0')}`,
      description: some(2, 4, prose).join(' '),
      parameters: { type: 'object', properties: Object.fromEntries(some(2, 5, property)) },
    })),
  }
}

/** The Markdown below `folder`, cut between lines, and its first tools file. Harness cannot take a literal `{{`. */
function real(folder) {
  const read = pattern =>
    glob
      .sync(pattern, { cwd: folder, absolute: true, ignore: ['**/README.md'] })
      .sort()
      .map(file => readFileSync(file, 'utf8'))
  const lines = read('**/*.md')
    .flatMap(text => text.replace(/^---[^]*?\n---/, '').split(/\r\n?|\n/))
    .map(line => line.replace(/\{(?=\{)/g, '{ '))
  if (!lines.some(line => line.trim())) throw new Error(`${folder} holds no Markdown.`)
  const tools = JSON.parse(read('**/*.tools.json')[0] ?? 'null') ?? generated().tools
  let next = 0
  return {
    // The heading keeps sections distinct when the folder runs out and is used again.
    body(index) {
      let text = `## Part ${index}`
      while (text.length < SECTION_BYTES - 60) text += `\n${lines[next++ % lines.length]}`
      return text.trimEnd()
    },
    tools: tools.tools ?? tools,
  }
}

/** Every fourth section uses a variable. With `scopes`, each scope shadows one section and adds one. */
export function makeInput({ prompts, count, scopes = 0 }) {
  const { body, tools } = prompts ? real(prompts) : generated()
  const sections = Array.from({ length: count }, (_, index) => ({
    name: `part-${index}`,
    order: index * 10,
    text: body(index) + (index % 4 ? '' : `\nThis applies to {{${NAMES[(index / 4) % NAMES.length]}}}.`),
  }))
  for (let index = 0; index < scopes; index++) {
    const scope = `agent-${index}`
    sections.push({ ...sections[index % count], scope, text: body(count + index) })
    sections.push({ name: 'extra', order: 5, scope, text: body(count + scopes + index) })
  }
  return { sections, tools }
}

export function sectionFile(folder, { name, order, scope, text }) {
  const path = join(folder, scope ?? `group-${Math.floor(order / 1000)}`, `${name}.md`)
  return {
    path,
    text: `---\nname: ${name}\norder: ${order}\n${scope ? `scope: ${scope}\n` : ''}---\n${text}\n`,
  }
}

export function writeFolder(folder, { sections, tools }) {
  for (const section of sections) {
    const { path, text } = sectionFile(folder, section)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, text)
  }
  writeFileSync(join(folder, 'vars.json'), JSON.stringify(VALUES))
  if (tools) writeFileSync(join(folder, 'core.tools.json'), JSON.stringify(tools, null, 2))
}

/** The section with a word added in its middle. Each `turn` gives another text. */
export function edited(section, turn) {
  const at = section.text.indexOf(' ', section.text.length / 2)
  const cut = at < 0 ? section.text.length : at
  return { ...section, text: `${section.text.slice(0, cut)} edit${turn}${section.text.slice(cut)}` }
}

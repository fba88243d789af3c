import { project, run } from '../helpers.js'

/** A project whose `prompts` folder has these files. */
export function folder(files) {
  return project(Object.fromEntries(Object.entries(files).map(([name, text]) => [`prompts/${name}`, text])))
}

/** Lints in `dir`. `found` has each finding as `code file:line`, with `prompts/` left off. */
export function lintIn(dir, ...args) {
  const result = run(dir, ['lint', ...args, '--reporter', 'json'])
  const { diagnostics } = JSON.parse(result.stdout)
  const found = diagnostics.map(({ code, file, line }) =>
    file ? `${code} ${file.replace('prompts/', '')}:${line}` : code,
  )
  return { ...result, diagnostics, found }
}

export function lint(files, ...args) {
  return lintIn(folder(files), ...args)
}

/** Prose of one token a word. */
export function words(count, word = 'rule') {
  return Array(count).fill(word).join(' ')
}

/** Random-looking characters, so that no file here holds anything that a scanner would take for a key. */
export function noise(length, alphabet = 'aB3dE5gH7jK9mN2pQ4sT6vW8yZ') {
  return Array.from({ length }, (_, index) => alphabet[(index * 7 + (index >> 3)) % alphabet.length]).join('')
}

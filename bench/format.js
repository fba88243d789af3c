export function duration(ms) {
  const [value, unit] = ms < 1 ? [ms * 1000, 'µs'] : ms < 1000 ? [ms, 'ms'] : [ms / 1000, 's']
  return `${value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)} ${unit}`
}

export const megabytes = (bytes, digits = 0) => `${(bytes / 1e6).toFixed(digits)} MB`
export const times = ratio => `${ratio.toFixed(ratio < 100 ? 1 : 0)}x`
export const verdict = (goal, isMet) => `${goal}, ${isMet ? 'met' : 'MISSED'}`
export const sections = count => `${count.toLocaleString('en')} sections`

/** Starts a Markdown table, and gives the function that prints a row. */
export function table(title, ...headings) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`)
  console.log(`\n### ${title}\n`)
  row(...headings)
  row(...headings.map(() => '---'))
  return row
}

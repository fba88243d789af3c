// A glob becomes a regular expression, and one from a stranger's folder must not be able to run for hours.
const MOST = { globs: 1000, length: 256, stars: 4, groups: 2 }

/** Why the `ignore` glob at `index` cannot be used, as a sentence. */
export function globProblem(pattern: string, index: number): string | undefined {
  const count = (what: RegExp): number => pattern.match(what)?.length ?? 0
  if (index >= MOST.globs) return `"ignore" takes at most ${MOST.globs} globs.`
  // fast-glob would drop the "!" and ignore the very file that was to be kept.
  if (pattern.startsWith('!'))
    return 'An "ignore" glob cannot start with "!". Narrow the other globs instead.'
  if (pattern.includes('\\'))
    return 'An "ignore" glob takes "/" between folders on every system, and no "\\".'
  if (
    pattern.length > MOST.length ||
    count(/\*+/g) > MOST.stars ||
    count(/\{/g) > MOST.groups ||
    /\{.*\.\./.test(pattern)
  ) {
    const limits = `${MOST.length} characters, ${MOST.stars} wildcards and ${MOST.groups} {a,b} groups`
    return `An "ignore" glob takes at most ${limits}, and no {1..9} range. Write several simpler ones.`
  }
  return undefined
}

/** As fast-glob takes it. Regular-expression syntax, which it would act on, stands for itself as in "old (2)". */
export function toFastGlob(pattern: string): string {
  return pattern
    .replace(/^\.?\//, '')
    .replace(/\/$/, '')
    .replace(/[()|+]/g, '\\$&')
}

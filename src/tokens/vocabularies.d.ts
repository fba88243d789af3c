/** scripts/token-data.js writes this module, and `imports` in package.json finds it. */
declare module '#vocabularies' {
  export function vocabularyOf(name: string): import('./vocabulary.js').Vocabulary
}

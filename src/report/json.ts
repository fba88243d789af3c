/**
 * A report as JSON that is safe to show: characters that a terminal or a CI runner would act on are escaped,
 * which changes nothing for a parser.
 */
export function toJson(value: unknown, indent: number = 2): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return `${JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]|#(?=#\w*\[)/g, escape)}\n`
}

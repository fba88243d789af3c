import { bySecretlint, SIGNS, type Credential } from './secretlint.js'
import { settingValues } from './settings.js'

/** A key starts after a character that cannot be part of it, or after an escape such as JSON's `\n`. */
const key = (pattern: RegExp): RegExp =>
  new RegExp(String.raw`(?<![A-Za-z0-9](?<!\\[nrt]))(?:${pattern.source})`, 'g')

/**
 * What secretlint lacks, or knows at one exact length only.
 * Each needs to match just the start of its secret, in a group if not as a whole.
 * A text that it matches holds, in lower case, one of the signs. They spare compiling the pattern, which costs more than running it.
 */
export const PATTERNS: readonly (readonly [kind: string, signs: readonly string[], pattern: RegExp])[] = [
  ['aws', ['akia', 'asia'], key(/(?:AKIA|ASIA)[A-Z0-9]{16}\b/)],
  ['anthropic', ['sk-ant-'], key(/sk-ant-[a-z]{2,8}\d\d-[\w-]{20}/)],
  ['openai', ['sk-proj-', 'sk-svcacct-', 'sk-admin-'], key(/sk-(?:proj|svcacct|admin)-[\w-]{20}/)],
  ['api-key', ['sk-'], key(/sk-(?:[a-z0-9]{1,8}-){0,2}(?=[A-Za-z]{0,60}\d)[A-Za-z0-9]{24}/)],
  ['google', ['aiza', 'gocspx-', 'ya29.'], key(/AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{40,2000}/)],
  [
    'github',
    ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'],
    key(/gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}/),
  ],
  ['gitlab', ['glpat-'], key(/glpat-[\w-]{20}/)],
  ['stripe', ['k_live_'], key(/[sr]k_live_[A-Za-z0-9]{20}/)],
  ['huggingface', ['hf_'], key(/hf_[A-Za-z0-9]{34}/)],
  ['api-key', ['gsk_', 'xai-', 'pplx-'], key(/(?:gsk_|xai-|pplx-)[A-Za-z0-9]{40}/)],
  ['bearer', ['bearer'], /(?<=\bBearer )(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{20,2000}/gi],
  [
    'setting',
    ['authorization'],
    /(?:bearer|basic|token|digest|apikey|bot) {1,8}(?<=authorization\\?["'\]]{0,2}\s{0,8}[:=,]\s{0,8}\\?["'`]?\w{3,6} {1,8})(?!your|token\b)([\w.~+/-]{6,2000})/dgi,
  ],
  [
    'setting',
    ['basic'],
    /\b[Bb]asic (?=[A-Za-z]{0,60}[\d=])(?=\w{0,60}[a-z][A-Z])([A-Za-z0-9+/]{14,2000})/dg,
  ],
  [
    'setting',
    ['curl'],
    /\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[\w.@-]{1,64}:(?![$<{%*])([^\s"'\\]{4,256})/dg,
  ],
  [
    'setting',
    ['mysql', 'sshpass'],
    /\b(?:mysql(?:dump)?\b[^\n]{0,200}? -p|sshpass -p ?)["']?(?![$<{%*])([^\s"'\\]{4,256})/dg,
  ],
  ['jwt', ['.eyj'], /(?<![\w-](?<!\\[nrt]))eyJ[\w-]+\.eyJ[\w-]+\.[\w-]{16}/g],
  [
    'url-password',
    ['://'],
    /(?<=[a-z]:\/\/)[^\s:/@]{0,128}:(?![$<{%*]|\d{1,5}[?#])[^\s/"<>]{1,256}@(?=[\w[])/gi,
  ],
  // To its closing line or, in a key that was cut short, to where its base64 ends.
  [
    'privatekey',
    ['-----begin'],
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}[\n\\]n?){0,40}[A-Za-z0-9+/]{40}[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]{0,40}-----)?/g,
  ],
]
const REST_OF_KEY = /[\w+/=-]*/y

function patternsFor(text: string): typeof PATTERNS {
  const lower = text.toLowerCase()
  return PATTERNS.filter(([, signs]) => signs.some(sign => lower.includes(sign)))
}

/** Quick, and false only if each credential in the text is a setting or of one of these kinds. */
export function mayHoldOthers(text: string, kinds: readonly string[]): boolean {
  return (
    SIGNS.test(text) ||
    patternsFor(text).some(([kind, , pattern]) => !kinds.includes(kind) && text.search(pattern) >= 0)
  )
}

/** The stretches of a text that look like credentials, in order and without overlap, each covering its whole secret. */
export function findCredentials(text: string): Credential[] {
  const found: Credential[] = SIGNS.test(text) ? bySecretlint(text) : []
  for (const [kind, , pattern] of patternsFor(text)) {
    for (const { index, indices, 0: match } of text.matchAll(pattern)) {
      found.push({ start: indices?.[1]?.[0] ?? index, end: index + match.length, kind })
    }
  }
  for (const place of settingValues(text)) found.push({ ...place, kind: 'setting' })
  const merged: Credential[] = []
  for (const credential of found.sort((a, b) => a.start - b.start)) {
    let last = merged.at(-1)
    if (last && credential.end <= last.end) continue
    if (!last || credential.start >= last.end) merged.push((last = credential))
    REST_OF_KEY.lastIndex = credential.end
    const isWhole = credential.kind === 'url-password' || credential.kind === 'privatekey'
    last.end = credential.end + (isWhole ? 0 : REST_OF_KEY.exec(text)![0].length)
  }
  return merged
}

/** The text with each credential as asterisks. It keeps its length, so that offsets stay true. */
export function maskCredentials(text: string): string {
  let masked = ''
  for (const { start, end } of findCredentials(text))
    masked += text.slice(masked.length, start) + '*'.repeat(end - start)
  return masked + text.slice(masked.length)
}

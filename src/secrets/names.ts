import { toSnakeCase } from '../syntax/suggest.js'

const OWNERS =
  'db|database|pg|mysql|postgres|redis|mongo|ldap|smtp|mail|email|ftp|ssh|admin|root|user|proxy|auth|login|keystore'
const SECRET_WORDS = [
  `[a-z]*(?:password|passwd|passphrase)|(?:${OWNERS})_?(?:pass|pwd|pw)|(?<=_)(?<!(?:current|old|shell)_)pwd`,
  '(?:client|app|api|jwt)?secret|credentials?|(?:api|auth|access|refresh)token|rediscli_auth|secret_key_base',
  // A model's own tokens are no secret.
  '(?<!(?:^|_)(?:eos|bos|eot|pad|unk|sep|mask|special|stop|start|end|first|last|next|max|page)_)token',
  '(?:api|secret|access|account|private|signing|encryption|master|openai|anthropic|deepseek|gemini)_?key',
]
/** Each of those holds one of these, which spare most runs compiling the pattern. */
const STEMS = ['pass', 'pw', 'secret', 'credential', 'token', 'auth', 'key']
export const SECRET_NAME = new RegExp(
  `(?:^|_)(?:${SECRET_WORDS.join('|')})(?:_(?:prod|production|stage|staging|dev|test|old|new)|_?\\d+)?$`,
)

/** Whether a variable, or a setting in a text, is named like a secret. The name is in snake case. */
export function isSecretName(name: string): boolean {
  return STEMS.some(stem => name.includes(stem)) && SECRET_NAME.test(name)
}

/** One word of letters and digits both, as a generated secret is and prose is not. */
export function isOpaque(value: string): boolean {
  return /^\S{8,512}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value)
}

/** Whether any step of a path, such as `user.apiKey`, is named like a secret. */
export function isSecretPath(path: string): boolean {
  return path.split(/\W+/).map(toSnakeCase).some(isSecretName)
}

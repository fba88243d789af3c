import { mention } from '../../core/source.js'
import type { Variable } from '../../core/variable.js'
import { findCredentials, type Credential } from '../../folder/credentials.js'
import { MOST_IN_PASSAGE } from '../passages.js'
import type { Rule } from '../rule.js'

const SECRET_NAME =
  /(?:^|_)(?:password|passwd|(?:api|secret|access|private)_?key|client_secret|(?:access|auth|api|bearer)_token)$/
const PLACEHOLDER = /example|your[_-]|placeholder|redacted|changeme|x{6}|0{12}/i
/** Instructions are full of sample connection strings and sample tokens, which are no leak. */
const COMMON_IN_SAMPLES = ['url-password', 'jwt']
const DANGER = 'The provider would receive it, and the model can repeat it.'

async function realCredentials(text: string): Promise<Credential[]> {
  return (await findCredentials(text)).filter(
    // A URL's host may well be example.com, and a long key may spell anything.
    ({ start, end, kind }) =>
      kind === 'url-password' || end - start > 256 || !PLACEHOLDER.test(text.slice(start, end)),
  )
}

async function kindOf({ name, value }: Variable): Promise<string | undefined> {
  if (typeof value !== 'string') return undefined
  const [credential] = await realCredentials(value)
  if (credential) return credential.kind
  const isOpaque = /^\S{12,512}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value)
  return SECRET_NAME.test(name) && isOpaque && !PLACEHOLDER.test(value) ? 'by its name' : undefined
}

export const secretInPrompt: Rule = ({ report }) => {
  const kinds = new Map<Variable, string | undefined>()
  return {
    use({ name, at, offset }, { entry }, { plan }) {
      const variable = plan.variables.definitions.get(name)
      if (!variable || offset === undefined || (kinds.has(variable) && !kinds.get(variable))) return undefined
      return (async () => {
        const kind = kinds.get(variable) ?? (await kindOf(variable))
        kinds.set(variable, kind)
        if (!kind) return
        const from = variable.at ? ` (${mention(variable.at)})` : ''
        const message =
          `The value of "${name}"${from} looks like a credential (${kind}). ${DANGER} ` +
          'Remove the reference, and let the tool that needs the credential hold it.'
        await report({ at, entry, message })
      })()
    },

    async passage({ text, entry, at }) {
      const found = (await realCredentials(text)).filter(({ kind }) => !COMMON_IN_SAMPLES.includes(kind))
      for (const { start, end, kind } of found.slice(0, MOST_IN_PASSAGE)) {
        const message = `This looks like a credential (${kind}). ${DANGER} Remove it, and revoke it if it is real.`
        await report({ at: at(start, end - start), entry, message })
      }
    },
  }
}

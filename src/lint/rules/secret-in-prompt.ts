import { textsAt } from '../../program/uses.js'
import { ITEM } from '../../program/walk.js'
import { COMMON_IN_SAMPLES, leaksIn, PLACEHOLDER } from '../../secrets/leaks.js'
import { isOpaque, isSecretName } from '../../secrets/names.js'
import { mention } from '../../syntax/source.js'
import { toSnakeCase } from '../../syntax/suggest.js'
import { MOST_IN_PASSAGE, remembering } from '../passages.js'
import type { Rule } from '../rule.js'

const DANGER = 'The provider would receive it, and the model can repeat it.'

const credentialsIn = remembering(({ text }) => leaksIn(text, COMMON_IN_SAMPLES))

function kindOf(name: string, value: string): string | undefined {
  const [credential] = leaksIn(value, ['setting'])
  if (credential) return credential.kind
  return isSecretName(name) && value.length >= 12 && isOpaque(value) && !PLACEHOLDER.test(value)
    ? 'by its name'
    : undefined
}

const checks: Rule['checks'] = ({ report }) => {
  const kinds = new Map<string, string | undefined>()
  return {
    use({ name, at, role, path }, { section }, { view }) {
      const variable = view.variables.get(name)
      if (!variable || role !== 'print') return undefined
      const kindAt = (text: string): string | undefined => {
        const last = toSnakeCase(path.findLast(step => step !== ITEM) ?? name)
        return kinds.getOrInsertComputed(`${last} ${text}`, () => kindOf(last, text))
      }
      const kind = textsAt(view.defaults[name], path).map(kindAt).find(Boolean)
      if (!kind) return undefined
      const from = variable.at ? ` (${mention(variable.at)})` : ''
      const message =
        `The value of "${name}"${from} looks like a credential (${kind}). ${DANGER} ` +
        'Remove the reference, and let the tool that needs the credential hold it.'
      return report({ at, section, message, cause: name })
    },

    async passage(passage) {
      const { section, at } = passage
      for (const { start, end, kind } of credentialsIn(passage).slice(0, MOST_IN_PASSAGE)) {
        const message = `This looks like a credential (${kind}). ${DANGER} Remove it, and revoke it if it is real.`
        await report({ at: at(start, end - start), section, message })
      }
    },
  }
}

export const rule: Rule = {
  severity: 'error',
  summary: 'A credential would be sent to the model.',
  help: 'Remove it, revoke it if it is real, and let the tool that needs it hold it.',
  checks,
}

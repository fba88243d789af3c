import type { Gauge } from '../cache/reuse.js'
import type { Rendered } from '../evaluate/rendered.js'
import { textOf } from '../evaluate/segment.js'
import { chatBodyOf, isShownFor, orderUnder, serverPrompt, type Render } from '../providers/local-server.js'
import { writeChat } from '../providers/openai.js'
import { fitTool } from '../providers/tool.js'
import type { CacheRules } from '../providers/types.js'
import { fail } from '../syntax/diagnostic.js'
import type { Counter } from '../tokens/counter.js'
import type { ChatTemplate } from '../tokens/model-files.js'
import { renderJinja } from './jinja.js'

/** Stands where the user's first words will be. A folder's prompt is the text before it. */
const OPEN_END = 'END0OF0THE0PROMPT'

/** A folder's prompt, as the first request of a conversation. */
function firstRequest({ parts, tools }: Rendered): Record<string, unknown> {
  const system = textOf(parts.system)
  return {
    ...writeChat({
      blocks: system ? [{ text: system }] : [],
      tools: tools.map(tool => fitTool(tool, {})),
      context: textOf(parts.context) + OPEN_END,
    }),
  }
}

/** Measures prompts as a local server tokenizes them. What keeps a figure from being exact goes to `rules.chatTemplate`. */
export function templateGauge(
  template: ChatTemplate,
  isNamed: boolean,
  given: CacheRules,
  counter: Counter,
): Gauge {
  const { file, bos = '', eos = '' } = template
  const doubts = new Set<string>()
  const inexact = (reason: string): undefined => void doubts.add(reason)
  let complaint = ''
  const rendererOf =
    (source: string): Render =>
    variables => {
      const result = renderJinja(
        { source, variables: { bos_token: bos, eos_token: eos, ...variables } },
        file,
      )
      if ('text' in result) return result.text
      if (result.failed === 'parse' && isNamed)
        fail('invalid-chat-template', 'This is not a Jinja template that can be read.', file)
      // Only the template's own words are repeated, since others may come from the request.
      complaint =
        /^.{1,200}$/.test(result.message) && source.includes(result.message) ? ` (${result.message})` : ''
      return undefined
    }
  const { withTools } = template
  const order = withTools.includes('tools') ? orderUnder(withTools, rendererOf(withTools)) : undefined
  const rules = { ...given, ...(order && { order, orderAssumed: false }), chatTemplate: { file, doubts } }

  const encode: Gauge['encode'] = rendered => {
    const body = rendered.request ? chatBodyOf(rendered.request.call) : firstRequest(rendered)
    if (!body) return inexact('it is applied only to requests in the Chat Completions format')
    const source = rendered.tools.length > 0 ? template.withTools : template.plain
    complaint = ''
    const prompt = serverPrompt(body, source, rendererOf(source))
    if (prompt.text === undefined) return inexact(`it fails on this prompt${complaint}, and was not used`)

    const text = rendered.request ? prompt.text : prompt.text.split(OPEN_END)[0]!
    const { ids, faithful } = counter.serverIds(text, template)
    const reasons = [...prompt.doubts]
    if (!isShownFor(rules.provider)) reasons.push(`${rules.provider} may render it in another way`)
    if (!faithful) reasons.push("the server's tokens may differ from this tokenizer's")
    if (!template.eos) reasons.push('no tokenizer_config.json beside the tokenizer gives BOS and EOS')
    if (rendered.standIns.length > 0) reasons.push('some values are stand-ins')
    reasons.forEach(inexact)
    return { ids, exact: reasons.length === 0 }
  }
  return { rules, counter, encode }
}

import { attempt, fail } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import type { Source } from '../syntax/source.js'

const HEAD = 64 * 1024
const HAR = /^\s*\{\s*"log"\s*:\s*\{/
const CASSETTE = /^(?:http_)?interactions:[ \t]*\n\s*- +\w+:|^\s*\{\s*"(?:http_)?interactions"\s*:\s*\[/
const YAML_PREAMBLE = /^(?:(?:---|#.*|version:.*|recorded_with:.*)?\n)+/
/** An object that ends a line, and another that opens the next; or a list of objects. */
const RECORDS = /^\s*(?:\{.*\}[ \t]*\n\s*\{\s*"|\[\s*\{\s*")/
/** These two look at the keys of the first record, as far as its first nested value. */
const CALL = /^\s*(?:\[\s*)?\{[^{[]*"(?:messages|contents|body|params|usage|model(?:Id)?|resourceSpans)"\s*:/
const EXCHANGE = /^\s*(?:\[\s*)?\{[^{[]*"(?:(?:request|response)(?:_body)?|custom_id)"\s*:/

/** Throws for a recording of calls. Taken for a prompt, it would give false figures and print its headers. */
export async function refuseCallLog(source: Source): Promise<void> {
  const { text, file } = source
  const head = text.slice(0, HEAD)
  const isLog =
    /\.har$/i.test(file) ||
    HAR.test(head) ||
    EXCHANGE.test(head) ||
    CASSETTE.test(head.replace(YAML_PREAMBLE, '')) ||
    (CALL.test(head) && RECORDS.test(text))
  if (!isLog) return
  // A lone call may be a request that can be read.
  const value = attempt([], () => new JsonFile(source).value)
  if (!value || !(await import('../providers/captured.js')).readRequest(value))
    fail('call-log', 'This is a log of calls, not a prompt. Read it with "dsh-prompt replay".', file)
}

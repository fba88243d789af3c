import { fail } from '../syntax/diagnostic.js'
import type { Source } from '../syntax/source.js'

const HEAD = 64 * 1024
const HAR = /^\s*\{\s*"log"\s*:\s*\{/
const CASSETTE = /^(?:http_)?interactions:[ \t]*\n\s*- +\w+:|^\s*\{\s*"(?:http_)?interactions"\s*:\s*\[/
const YAML_PREAMBLE = /^(?:(?:---|#.*|version:.*|recorded_with:.*)?\n)+/
/** An object that ends a line, and another that opens the next; or a list of objects. */
const RECORDS = /^\s*(?:\{.*\}[ \t]*\n\s*\{\s*"|\[\s*\{\s*")/
const CALL_KEY =
  /"(?:request\w*|response\w*|messages|contents|body|params|usage|model(?:Id)?|resourceSpans)"\s*:/
/** One call with its answer, as a log of one line holds it. */
const EXCHANGE = /^\s*\{\s*"(?:request(?:_body)?|response(?:_body)?|custom_id)"\s*:/

/** Throws for a recording of calls. Taken for a prompt, it would give false figures and print its headers. */
export function refuseCallLog({ text, file }: Source): void {
  const head = text.slice(0, HEAD)
  const isLog =
    /\.har$/i.test(file) ||
    HAR.test(head) ||
    EXCHANGE.test(head) ||
    CASSETTE.test(head.replace(YAML_PREAMBLE, '')) ||
    (RECORDS.test(text) && CALL_KEY.test(head))
  if (isLog) fail('call-log', 'This is a log of calls, not a prompt. Read it with "dsh-prompt replay".', file)
}

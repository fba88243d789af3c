// The process in which a chat template runs: a job as JSON on stdin, and its result on stdout.
import { json } from 'node:stream/consumers'
import { Template } from '@huggingface/jinja'

export interface JinjaJob {
  source: string
  variables: Record<string, unknown>
}

export type JinjaResult = { text: string } | { failed: 'parse' | 'render'; message: string }

function run({ source, variables }: JinjaJob): JinjaResult {
  let template: Template | undefined
  try {
    template = new Template(source)
    return { text: template.render(variables) }
  } catch (thrown) {
    return { failed: template ? 'render' : 'parse', message: thrown instanceof Error ? thrown.message : '' }
  }
}

void json(process.stdin).then(job => process.stdout.write(JSON.stringify(run(job as JinjaJob))))

import { expect } from 'vitest'
import { PromptError } from '@dsh-prompt/compiler'

/** The diagnostics of a step that must throw, or reject with, a `PromptError`. */
export async function diagnosticsOf(step) {
  const thrown = await (async () => void (await step()))().catch(error => error)
  expect(thrown).toBeInstanceOf(PromptError)
  return thrown.diagnostics
}

export async function codesOf(step) {
  return (await diagnosticsOf(step)).map(({ code }) => code)
}

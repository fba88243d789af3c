import { automatic } from './automatic.js'
import type { RequestPlan } from './types.js'
import { defined, objectSchema, systemText } from './write.js'

export const gemini = automatic(
  {
    owns: /^gemini-/,
    models: [
      [/gemini-2\.5\b/, { minTokens: 2048, readPrice: 0.1 }],
      [/gemini-3\b/, { readPrice: 0.1 }],
      [/gemini-4\b/, {}],
    ],
  },
  { minTokens: 4096, minRange: [2048, 6144] },
)

interface GeminiConfig {
  systemInstruction?: { parts: { text: string }[] }
  tools?: { functionDeclarations: { name: string; description?: string; parametersJsonSchema: unknown }[] }[]
}

/** The REST API's body, whose model is in the URL. */
export interface GeminiBody<Message = never> extends GeminiConfig {
  contents: (Message | { role: 'user'; parts: { text: string }[] })[]
}

/** The argument of `generateContent` in `@google/genai`, which ignores system text and tools outside `config`. */
export interface GeminiRequest<Message = never> extends Pick<GeminiBody<Message>, 'contents'> {
  model?: string
  config: GeminiConfig
}

export function writeGemini(plan: RequestPlan): GeminiBody<unknown> {
  const { blocks, tools, context, messages = [] } = plan
  const functionDeclarations = tools.map(tool =>
    defined({ name: tool.name, description: tool.description, parametersJsonSchema: objectSchema(tool) }),
  )
  return defined<GeminiBody<unknown>>({
    systemInstruction: blocks.length > 0 ? { parts: [{ text: systemText(plan) }] } : undefined,
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    contents: context ? [...messages, { role: 'user', parts: [{ text: context }] }] : [...messages],
  })
}

export function writeGeminiCall(plan: RequestPlan): GeminiRequest<unknown> {
  const { contents, ...config } = writeGemini(plan)
  return defined({ model: plan.model, contents, config })
}

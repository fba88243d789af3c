import type { ProviderName } from './options.js'

interface NameRule {
  pattern: RegExp
  rule: string
}

function plainNames(length: number): NameRule {
  return {
    pattern: new RegExp(`^[\\w-]{1,${length}}$`),
    rule: `at most ${length} ASCII letters, digits, "_" and "-"`,
  }
}

/** A provider that is absent sets no rule. */
const TOOL_NAMES: Partial<Record<ProviderName, NameRule>> = {
  anthropic: plainNames(128),
  openai: plainNames(64),
  bedrock: plainNames(64),
  // It was 64 in 2025. The newer limit is used, so that no accepted name is an error.
  deepseek: plainNames(128),
  gemini: {
    pattern: /^[A-Za-z_][\w.:-]{0,127}$/,
    rule: 'at most 128 ASCII letters, digits, "_", ".", ":" and "-", starting with a letter or "_"',
  },
}

/** Why the provider would reject a tool's name, as a sentence. */
export function toolNameProblem(provider: ProviderName, name: string): string | undefined {
  const names = TOOL_NAMES[provider]
  if (!names || names.pattern.test(name)) return undefined
  return `${provider} rejects the tool name ${JSON.stringify(name)}. Use ${names.rule}.`
}

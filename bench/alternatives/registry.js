import { Context } from '@deepseek-ai/cordis'
import { SystemPrompt } from '@deepseek-ai/dsh-system-prompt'

/** DeepSeek Harness's registry, holding these sections. `values` is read on every assembly. */
export async function harnessRegistry(sections, values) {
  const root = new Context()
  await root.plugin(SystemPrompt, { includeHarnessIdentity: false })
  const { systemPrompt } = root
  for (const section of sections) systemPrompt.section(section)
  for (const name of Object.keys(values)) systemPrompt.variable(name, () => values[name])
  return systemPrompt
}

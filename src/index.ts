export { PromptError, type Diagnostic, type Severity } from './core/diagnostic.js'
export type {
  CacheOptions,
  Lifetime,
  ProviderName,
  ScopeOptions,
  SystemPromptOptions,
  VariableDeclaration,
} from './core/options.js'
export type { Band } from './core/order.js'
export { renderContextSnapshot, renderPrompt } from './core/render.js'
export { TOOL_ORDER_REST } from './core/tool-set.js'
export type { ToolSchema } from './core/tool.js'
export type {
  AssembleContext,
  AssembledSection,
  AssembleListener,
  Condition,
  ContextInput,
  Disposer,
  PromptAssembly,
  ResolvedContext,
  SectionInput,
  ToolProvider,
  ToolSet,
  Value,
  VariableProvider,
} from './core/types.js'
export {
  SystemPrompt,
  type AssembledPrompt,
  type PromptLayer,
  type PromptScope,
} from './library/system-prompt.js'
export { Conversation, type CacheBreak, type ConversationStep } from './library/conversation.js'
export { toRequest, type RequestOptions, type Requests } from './library/to-request.js'
export type { RequestFormat } from './providers/types.js'
export { loadPrompts, type LoadOptions } from './folder/load-prompts.js'

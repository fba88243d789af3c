// The entry for compiled prompts. All that it reaches runs in any JavaScript engine, with no files and no `eval`.
export { PromptError, type Diagnostic, type Severity } from './syntax/diagnostic.js'
export type { Lifetime } from './program/lifetime.js'
export type { ScopeOptions, SystemPromptOptions } from './program/options.js'
export type { CacheOptions, ProviderName } from './providers/options.js'
export type { Band } from './program/order.js'
export {
  joinContextSections,
  renderContextSections,
  renderContextSnapshot,
  renderPrompt,
  type ContextSection,
} from './evaluate/render.js'
export { TOOL_ORDER_REST } from './program/tool.js'
export type { ToolSchema } from './providers/tool.js'
export type { AssembledSection } from './evaluate/draft.js'
export type { Condition } from './program/condition.js'
export type { Scalar, Value } from './program/variable.js'
export type {
  AssembleContext,
  AssembledPrompt,
  AssembleListener,
  ContextInput,
  Disposer,
  ListenerOptions,
  PromptAssembly,
  ResolvedContext,
  SectionInput,
  ToolInput,
  ToolProvider,
  ToolSet,
  VariableProvider,
} from './registry/types.js'
export { SystemPrompt, type PromptLayer, type PromptScope } from './registry/system-prompt.js'
export type { CacheBreak, ConversationStep } from './registry/conversation.js'
export { Conversation, type TypedConversation, type TypedPrompt, type TypedScope } from './registry/typed.js'
export { compiledPrompt } from './registry/compiled.js'
export { toRequest, type RequestOptions, type Requests } from './registry/to-request.js'
export type { RequestFormat } from './providers/types.js'
export type { TypeDeclaration, VariableDeclaration } from './program/declaration.js'

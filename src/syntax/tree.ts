// A parsed template. Every offset counts UTF-16 units from the start of its text.

export interface Extent {
  readonly offset: number
  readonly length: number
}

/** A variable, a loop's item or an `@` name, and the fields below it. Its extent is as written. */
export interface Reference extends Extent {
  readonly name: string
  readonly fields: readonly string[]
}

/** One comparison or flag. With `tool`, its name is a tool's. */
export interface Term extends Reference {
  readonly tool: boolean
  readonly not: boolean
  /** The texts of which it must be one. */
  readonly oneOf: readonly string[] | null
}

export interface Test {
  /** The terms are joined by `or`. */
  readonly any: boolean
  readonly terms: readonly Term[]
}

export interface TextNode {
  readonly type: 'text'
  readonly offset: number
  readonly text: string
  /** The length of the text less the white space at its end, which a block may leave to be trimmed. */
  readonly ink: number
}

export function textNode(text: string, offset: number, ink: number = text.trimEnd().length): TextNode {
  return { type: 'text', offset, text, ink }
}

/** `{{name}}` or `{{tool:name}}`. Its extent is the whole tag. */
export interface PrintNode extends Reference {
  readonly type: 'value' | 'tool'
}

export interface IfNode extends Extent {
  readonly type: 'if'
  readonly test: Test
  /** What is written when the test holds, and when it fails. `{{#unless}}` has them the other way round. */
  readonly nodes: Node[]
  readonly otherwise: Node[]
}

export interface EachNode extends Extent {
  readonly type: 'each'
  readonly list: Reference
  readonly item: string
  readonly where: Test | null
  readonly nodes: Node[]
  readonly otherwise: Node[]
}

/** A name that a partial is given, for a text in quotes or for what another name has. */
export interface Argument {
  readonly name: string
  readonly value: Reference | TextNode
}

export interface PartialNode extends Extent {
  readonly type: 'partial'
  readonly name: string
  readonly args: readonly Argument[]
  /** What stands around a tag that is alone on its line, and goes if the partial is empty. */
  readonly indent: string
  readonly lineEnd: string
}

export type Node = TextNode | PrintNode | IfNode | EachNode | PartialNode

export interface TemplateFault extends Extent {
  readonly code: string
  readonly message: string
  readonly fix?: string
}

export interface Template {
  readonly text: string
  readonly nodes: readonly Node[]
  readonly faults: readonly TemplateFault[]
  /** It has no tag, so it renders as its text. */
  readonly plain: boolean
  /** Whether it starts, or ends, with a tag that can leave white space there. */
  readonly trimsStart: boolean
  readonly trimsEnd: boolean
  /** Where the first `{{` with no `}}` after it stands. From there on, all is literal. */
  readonly unclosed?: number
}

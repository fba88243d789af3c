// What each coding agent reads from a project under its default settings, from its documentation or source.

export const AGENTS_AS_OF = '2026-11'

/** One kind of file that an agent reads. */
export interface InstructionKind {
  /** Matches the end of a path. What comes before the match is the folder that the file belongs to. */
  readonly path: RegExp
  /** A rule's frontmatter says when it is loaded. Of a skill, only the name and description always are. */
  readonly role?: 'rule' | 'skill'
  /** When a rule is not loaded on every request, it says when it is. */
  readonly occasion?: (field: (key: string) => string) => string | undefined
  /** The agent passes it over if its folder has a file of one of these kinds. */
  readonly yieldsTo?: RegExp
  /** Why the agent never reads it. */
  readonly unread?: string
}

export interface Agent {
  readonly name: string
  /** The nearest built-in tokenizer. */
  readonly tokenizer: string
  readonly kinds: readonly InstructionKind[]
  /** It also reads the folders above the one that it starts in. */
  readonly climbs?: boolean
  /** When it loads a file of a folder further down. Absent if it does not. */
  readonly below?: string
  /** `@path` brings in another file. */
  readonly imports?: { readonly depth: number; readonly path: RegExp }
  /** It reads this many bytes of a folder's plain files and those above it together, and drops the rest. */
  readonly cutsAtBytes?: number
  readonly warnsAtCharacters?: number
  readonly skipsOverBytes?: number
  readonly stripsComments?: boolean
  /** A file that yields to one in the starting folder, or above it, does so in every folder. */
  readonly yieldsEverywhere?: boolean
  /** It loads files of the same text once. */
  readonly mergesCopies?: boolean
  /** That of its rules. */
  readonly sendsFrontmatter?: boolean
  /** `disable-model-invocation` keeps a skill off its list. */
  readonly hasManualSkills?: boolean
}

/** In characters, from the Agent Skills specification. */
export const SKILL_CAPS = { name: 64, description: 1024 }
export const SKILL = /(?:^|\/)SKILL\.md$/
/** Where agents look by name, and so whatever git ignores. */
export const AGENT_FOLDER =
  /^\.(?:agents|claude|codex|cursor|gemini|github)\/(?:$|(?:rules|skills|instructions)\/|[^/]+$)/

const at = (pattern: string): RegExp => new RegExp(`(?:^|/)(?:${pattern})$`)
const skillsIn = (folders: string): InstructionKind => ({
  path: at(`\\.(?:${folders})/skills/[^/]+/SKILL\\.md`),
  role: 'skill',
})

const MATCHING = 'for matching files'
const ON_REQUEST = 'on request'
const AGENTS_MD = at('AGENTS\\.md')
const OVERRIDE = at('AGENTS\\.override\\.md')
const CLAUDE_MD = at('(?:\\.claude/)?CLAUDE\\.md|CLAUDE\\.local\\.md')
const CLAUDE_RULES: InstructionKind = {
  path: at('\\.claude/rules/.+\\.md'),
  role: 'rule',
  occasion: field => (field('paths') ? MATCHING : undefined),
}

export const AGENTS: readonly Agent[] = [
  {
    name: 'Codex',
    tokenizer: 'o200k',
    kinds: [{ path: OVERRIDE }, { path: AGENTS_MD, yieldsTo: OVERRIDE }, skillsIn('agents')],
    climbs: true,
    below: 'when started in its folder',
    cutsAtBytes: 32 * 1024,
  },
  {
    name: 'Claude Code',
    tokenizer: 'claude',
    kinds: [
      { path: CLAUDE_MD },
      { path: at('(?:\\.claude/)?AGENTS\\.md'), yieldsTo: CLAUDE_MD },
      CLAUDE_RULES,
      skillsIn('claude'),
    ],
    climbs: true,
    below: 'for work in its folder',
    imports: { depth: 4, path: /./ },
    warnsAtCharacters: 40_000,
    skipsOverBytes: 4 * 1024 * 1024,
    stripsComments: true,
    yieldsEverywhere: true,
    hasManualSkills: true,
  },
  {
    name: 'Gemini CLI',
    tokenizer: 'o200k',
    kinds: [{ path: at('GEMINI\\.md') }, skillsIn('gemini|agents')],
    climbs: true,
    below: 'for work in its folder',
    imports: { depth: 5, path: /^\.{0,2}\/|\.[^/]*$/ },
  },
  {
    name: 'Cursor',
    tokenizer: 'o200k',
    kinds: [
      { path: AGENTS_MD },
      { path: at('\\.cursorrules') },
      {
        path: at('\\.cursor/rules/.+\\.mdc'),
        role: 'rule',
        occasion: field =>
          field('alwaysApply') === 'true' ? undefined : field('globs') ? MATCHING : ON_REQUEST,
      },
      { path: at('\\.cursor/rules/.+\\.md'), unread: 'a rule must end in .mdc' },
      skillsIn('cursor|agents|claude|codex'),
    ],
    below: 'for work in its folder',
    hasManualSkills: true,
  },
  {
    name: 'Copilot',
    tokenizer: 'o200k',
    kinds: [
      { path: at('\\.github/copilot-instructions\\.md') },
      { path: AGENTS_MD },
      { path: CLAUDE_MD },
      {
        path: at('\\.github/instructions/.+\\.instructions\\.md'),
        role: 'rule',
        occasion: field =>
          /(?:^|,)\s*\*\*(?:\/\*)?\s*(?:,|$)/.test(field('applyTo'))
            ? undefined
            : field('applyTo')
              ? MATCHING
              : ON_REQUEST,
      },
      CLAUDE_RULES,
      skillsIn('github|claude|agents'),
    ],
    mergesCopies: true,
    sendsFrontmatter: true,
  },
]

/** The first kind that a path is of, if the agent reads such a file. */
export function kindOf({ kinds }: Agent, path: string): InstructionKind | undefined {
  return kinds.find(kind => kind.path.test(path))
}

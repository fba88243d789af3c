import { writeNewFolder } from '../../host/new-folder.js'
import { finish } from '../../report/terminal.js'
import { print, styleOf } from '../io.js'
import { shellWord } from '../shell-word.js'

const STARTER: [name: string, purpose: string, text: string][] = [
  [
    'persona.md',
    'a section that uses a variable',
    `---
order: persona
---
You are a coding assistant for {{product}}.
`,
  ],
  [
    'rules.md',
    'a section that every agent shares, with a condition',
    `---
order: instructions
---
Read the code before you change it. Say what you checked, and what you did not.
{{! A comment is never sent. Every branch is checked, whether it is on or off. }}
{{#if mode == "plan"}}
Change nothing yet: write a plan, and wait for approval.
{{/if}}
`,
  ],
  [
    'reviewer.md',
    'replaces the persona in the scope "reviewer"',
    `---
name: persona
scope: reviewer
---
You review changes to {{product}}. Report faults, and edit nothing.
`,
  ],
  [
    'workspace.md',
    'runtime context, kept out of the cached prefix',
    `---
kind: context
---
The current branch is {{branch}}.
`,
  ],
  ['vars.json', 'fixed values', '{\n  "product": "this project"\n}\n'],
  [
    'dsh-prompt.json',
    'settings, and values that arrive at run time',
    '{\n  "variables": {\n    "branch": { "changes": "turn", "example": "main" },\n    "mode": { "enum": ["default", "plan"], "default": "default" }\n  }\n}\n',
  ],
]

export async function init(path: string): Promise<void> {
  writeNewFolder(path, new Map(STARTER.map(([name, , text]) => [name, text])))
  const folder = shellWord(path)
  const commands = [
    `build ${folder}`,
    `build ${folder} --scope reviewer --var mode=plan`,
    `build ${folder} --format anthropic --var branch=main`,
    `lint ${folder}`,
    `watch ${folder}`,
  ]
  const { bold } = styleOf('stdout').colors
  await print(
    'stdout',
    finish([
      bold(`Wrote ${folder}`),
      ...STARTER.map(([name, purpose]) => `  ${name.padEnd(17)}${purpose}`),
      '',
      'Next:',
      ...commands.map(line => `  dsh-prompt ${line}`),
    ]),
  )
}

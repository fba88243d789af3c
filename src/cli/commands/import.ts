import { writeNewFolder } from '../../host/new-folder.js'
import { planImport, type ImportPlan } from '../../import/plan.js'
import { finish, visible, wrap, type Style } from '../../report/terminal.js'
import { fail, type Diagnostic } from '../../syntax/diagnostic.js'
import { VARIABLE_NAME, VARIABLE_NAME_RULE } from '../../syntax/expression.js'
import { formatNumber, plural } from '../../syntax/numbers.js'
import { print, styleOf } from '../io.js'
import { shellWord } from '../shell-word.js'

export interface ImportFlags {
  out: string
  keepVars?: string[]
  keepSecrets?: boolean
}

const MOST_FILES = 30
const MOST_NAMES = 8

function remarks({ notes, stuck, kept, literal }: ImportPlan): string[] {
  const all = [...notes]
  if (stuck) {
    const first = stuck.firstLine ? ` (first on line ${stuck.firstLine})` : ''
    all.push(
      `No section starts at ${plural(stuck.count, 'heading')}${first}: a cut needs exactly one blank line above it, with no trailing spaces.`,
    )
  }
  if (literal.length > 0) {
    const names = [...kept, ...literal.slice(0, MOST_NAMES)].join(',')
    all.push(`{{${literal[0]}}} and the like stay literal. For variables, import with --keep-vars ${names}`)
  }
  if (kept.length > 0) {
    all.push(
      `dsh-prompt.json declares ${kept.join(', ')}. Say there how often each "changes", or give fixed values in vars.json.`,
    )
  }
  return all
}

function summary(plan: ImportPlan, out: string, { colors, width }: Style): string {
  const folder = shellWord(out)
  const names = [...plan.files.keys()]
  const what = plural(plan.sections, 'section') + (plan.tools > 0 ? ` and ${plural(plan.tools, 'tool')}` : '')
  const values = plan.kept.map(name => ` --var ${name}=VALUE`).join('')
  return finish([
    colors.bold(`Wrote ${what} to ${folder}`),
    ...names.slice(0, MOST_FILES).map(name => `  ${visible(name)}`),
    ...(names.length > MOST_FILES ? [`  and ${formatNumber(names.length - MOST_FILES)} more`] : []),
    '',
    `Checked: the folder rebuilds the same text${plan.notes.length > 0 ? ', except as noted' : ''}.`,
    ...remarks(plan).flatMap(remark =>
      wrap(visible(remark), width, '    ').map((line, index) =>
        index === 0 ? `  - ${line.trimStart()}` : line,
      ),
    ),
    '',
    'Next:',
    `  dsh-prompt build ${folder}${values}`,
    `  dsh-prompt explain ${folder}`,
    `  dsh-prompt lint ${folder}`,
  ])
}

export async function importFile(
  path: string,
  { out, keepVars = [], keepSecrets }: ImportFlags,
  problems: Diagnostic[],
): Promise<void> {
  const keep = new Set(keepVars.flatMap(list => list.split(',')).map(name => name.trim()))
  keep.delete('')
  if (![...keep].every(name => VARIABLE_NAME.test(name))) {
    fail('usage', `--keep-vars takes names with commas between, as in cwd,model. ${VARIABLE_NAME_RULE}`)
  }
  const plan = await planImport(path, { out, keep, keepSecrets }, problems)
  writeNewFolder(out, plan.files)
  await print('stdout', summary(plan, out, styleOf('stdout')))
}

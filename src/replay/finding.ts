// A loss as little enough data to keep: no finding holds on to a request.
import type { CallPart } from '../providers/types.js'
import { formatPath } from '../syntax/json.js'
import type { Position } from '../syntax/source.js'
import { detached } from '../tokens/memo.js'
import type { BlockEdit, Break } from './break.js'
import type { Loss } from './losses.js'
import type { LogPlace } from './records.js'

/** A place in a prompt folder, with the variable that is printed or tested there. */
export interface PromptSource extends Position {
  variable: string | null
  /** Such as `[].name`. */
  field?: string
}

export type SourceFinder = (broken: Break) => PromptSource | undefined

/** The text around a break, not yet masked. It reaches far enough for a credential there to be recognised. */
export interface Surroundings {
  /** What both texts have before the break, and what each has from there. */
  lead: string
  before: string
  after: string
}

export interface LossFinding extends Pick<Loss, 'cause' | 'minimum' | 'models'> {
  /** Findings with the same key have the same cure. */
  key: string
  example: LogPlace
  part?: CallPart
  path?: string
  /** A tool's name. */
  name?: string
  /** One block differs from its earlier self, and none came or went. */
  isEdit?: boolean
  how?: NonNullable<Loss['unmarked']>['how']
  /** About how many tokens the call shares with an earlier one. */
  token?: number
  source?: PromptSource
  text?: Surroundings
}

const REACH = 400
const KEY_REACH = 40

/** Tells one place in a text from another by the line before it, whatever numbers stand there. */
function landmark({ after, offset }: BlockEdit): string {
  const line = after.lastIndexOf('\n', offset - 1) + 1
  return after
    .slice(Math.max(0, line - KEY_REACH), line)
    .replace(/\d+/g, '0')
    .slice(-KEY_REACH / 2)
}

export function findingOf(loss: Loss, example: LogPlace, findSource?: SourceFinder): LossFinding {
  const { cause, broken, unmarked, parameter, minimum, models } = loss
  const { part, path } = (broken ?? unmarked)?.block ?? {}
  const { edit, name, token } = broken ?? {}
  const source = broken && findSource?.(broken)
  const place = source
    ? [source.file, source.line, source.variable]
    : cause === 'tool'
      ? [name, !edit]
      : part === 'system' && !!broken && [path, edit && landmark(edit)]
  const offset = edit?.offset ?? 0
  return {
    key: JSON.stringify([
      cause,
      unmarked?.how === 'none' || part,
      place,
      unmarked?.how,
      parameter,
      models,
      cause === 'below-minimum' && minimum,
    ]),
    example,
    cause,
    part,
    path: parameter ?? (models ? 'model' : path && formatPath(path)),
    name,
    isEdit: !!edit,
    how: unmarked?.how,
    minimum,
    models,
    token,
    source,
    text: edit && {
      lead: detached(edit.after.slice(Math.max(0, offset - REACH), offset)),
      before: detached(edit.before.slice(offset, offset + REACH)),
      after: detached(edit.after.slice(offset, offset + REACH)),
    },
  }
}

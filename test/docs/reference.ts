// The parts of the reference that the code already knows.
import { RULES } from '../../src/lint/catalog.js'
import { SETTINGS_SCHEMA } from '../../src/program/settings-schema.js'
import { CODES } from '../../src/report/diagnostics/codes.js'
import { ROOT, run } from '../helpers.js'
import { code, list, table } from './markdown.js'
import { modelTable, parameterTable } from './provider-tables.js'

/** Outside code, `<name>` would be taken for HTML. */
const plain = text => text.replace(/"?(<[\w-]+>(?:\.\w+)?)"?/g, '`$1`')

const helps = new Map()

/** A command's flags under one heading of its help. */
function flagsOf(command, heading) {
  if (!helps.has(command)) helps.set(command, run(ROOT, [command, '--help']).stdout.replace(/\n {3,}/g, ' '))
  const group = helps
    .get(command)
    .split('\n\n')
    .find(part => part.startsWith(heading))
  return [...group.matchAll(/^ {2}(--\S+(?: <\S+>)?) +(.*)/gm)].map(([, flag, text]) => [
    code(flag),
    plain(text)
      .replace(/choices: /, '')
      .replace(/"([\w.-]+)"/g, '`$1`'),
  ])
}

/** A flag that `like` has too is only named. */
function flags(command, like) {
  const known = like ? [...flagsOf(like, 'Options:'), ...flagsOf(like, 'Input:')] : []
  const own = flagsOf(command, 'Options:')
  const shared = own.filter(([flag]) => known.some(([other]) => other === flag))
  const names = shared.map(([flag]) => flag.replace(/ <.*>/, '')).join(', ')
  return list([
    ...own.filter(each => !shared.includes(each)),
    ...(names ? [[names, `as for ${code(like)}`]] : []),
  ])
}

function settings(path = '') {
  const top = path ? SETTINGS_SCHEMA.properties[path] : SETTINGS_SCHEMA
  const { properties } = top.additionalProperties || top
  return list(
    Object.entries(properties).map(([key, { description, enum: choices }]) => [
      code(key) + (choices ? ` (${choices.map(code).join(', ')})` : ''),
      plain(description ?? SETTINGS_SCHEMA.definitions.type.description),
    ]),
  )
}

const PARTS = {
  flags,
  settings,
  input: () => list(flagsOf('build', 'Input:')),
  rules: () =>
    table(
      ['rule', 'default', 'finds'],
      Object.entries(RULES).map(([name, { severity, summary }]) => [code(name), severity, summary]),
    ),
  codes: () =>
    list(
      Object.keys(CODES)
        .sort()
        .map(name => [code(name), CODES[name]]),
    ),
  models: modelTable,
  parameters: parameterTable,
}

/** Rewrites the list or table that follows each `<!-- generated:part:argument -->`. */
export const withTables = text =>
  text.replace(/^(<!-- generated:(\S+) -->\n)(?:.+\n)*/gm, (_, mark, call) => {
    const [part, ...args] = call.split(':')
    return mark + PARTS[part](...args)
  })

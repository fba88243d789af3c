import { join, relative, resolve, sep } from 'node:path'
import { repositoryOf } from '../host/boundary.js'
import { SECTION_EXTENSION, SETTINGS_FILE } from '../host/listing.js'
import { disk } from '../host/reader.js'
import type { Hosting } from '../report/diagnostics/format.js'
import { attempt } from '../syntax/diagnostic.js'

/** Where a code host finds the files of `target`. A folder is stood for by its settings, or else its first section. */
export function hostingOf(target: string): Hosting {
  const top = repositoryOf(resolve()) ?? resolve()
  return {
    fromTop: file => relative(top, resolve(file)).replaceAll(sep, '/') || '.',
    anchor() {
      const names = (attempt([], () => disk.list(resolve(target))) ?? []).map(({ name }) => name).sort()
      const first = names.includes(SETTINGS_FILE)
        ? SETTINGS_FILE
        : names.find(name => SECTION_EXTENSION.test(name))
      return join(target, first ?? '')
    },
  }
}

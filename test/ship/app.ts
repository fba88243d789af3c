import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { project, ROOT, run } from '../helpers.js'

/** A project in which the package is installed. */
export function app(files) {
  const dir = project({ 'package.json': { type: 'module' }, ...files })
  mkdirSync(join(dir, 'node_modules/@dsh-prompt'), { recursive: true })
  symlinkSync(ROOT, join(dir, 'node_modules/@dsh-prompt/compiler'), 'junction')
  return dir
}

export function compile(dir, ...args) {
  expect(run(dir, ['compile', ...args])).toEqual({ status: 0, stdout: '', stderr: '' })
}

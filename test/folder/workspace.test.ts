import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { Workspace } from '../../src/workspace/workspace.js'
import { project, write } from '../helpers.js'

/** A workspace whose result is the bytes of each file in `dir`, and that fails on the text "bad". */
function open(dir) {
  const workspace = new Workspace(reader => {
    const files = reader.list(dir).filter(({ kind }) => kind === 'file')
    const result = Object.fromEntries(files.map(({ name }) => [name, reader.read(join(dir, name))]))
    if (Object.values(result).some(bytes => String(bytes) === 'bad')) throw new Error('bad')
    return result
  })
  onTestFinished(() => workspace.close())
  return { workspace, texts: () => Object.values(workspace.current).join() }
}

it('lays buffers over the disk, by any path to the file, and keeps the last good result', async () => {
  const dir = project({ 'a.md': 'a', 'b.md': 'b' })
  symlinkSync('.', join(dir, 'link'))
  const { workspace, texts } = open(dir)
  const { result: first } = await workspace.reload()
  const [one, two] = await Promise.all([
    workspace.set(join(dir, 'link/a.md'), 'A'),
    workspace.set(join(dir, 'link/new.md'), 'N'),
  ])
  expect([texts(), one === two, one.result['b.md'] === first['b.md']]).toEqual(['A,b,N', true, true])
  expect(await workspace.set(join(dir, 'a.md'), 'bad')).toMatchObject({
    ok: false,
    error: { message: 'bad' },
  })
  expect(texts()).toBe('A,b,N')
  write(dir, { 'a.md': 'saved' })
  await workspace.set(join(dir, 'a.md'), undefined)
  expect(texts()).toBe('saved,b,N')
})

it('loads again when an input changes, and says which', async () => {
  const dir = project({ 'a.md': 'a' })
  const { workspace, texts } = open(dir)
  const heard = []
  await workspace.reload()
  await workspace.watch(({ changes }) => heard.push(...changes))
  write(dir, { 'a.md': 'b' })
  await vi.waitFor(() => expect(heard).toEqual([{ path: join(dir, 'a.md'), state: 'saved' }]), 10_000)
  expect(texts()).toBe('b')
})

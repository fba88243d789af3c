import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, run } from '../helpers.js'

test('each command that init suggests works on the new folder without a warning', () => {
  const dir = project()
  const commands = [...run(dir, ['init']).stdout.matchAll(/^ {2}dsh-prompt ((?:build|lint) .*)/gm)]
  expect(commands).toHaveLength(4)
  for (const [, command] of commands) {
    const { status, stdout, stderr } = run(dir, command.split(' '))
    expect({ command, status, stderr }).toEqual({ command, status: 0, stderr: '' })
    expect(stdout).not.toContain('warning ')
  }
})

test('init leaves a folder that has files as it is', () => {
  const dir = project({ 'prompts/persona.md': 'Mine.' })
  expect(run(dir, ['init'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('not empty'),
  })
  expect(readdirSync(join(dir, 'prompts'))).toEqual(['persona.md'])
  expect(readFileSync(join(dir, 'prompts/persona.md'), 'utf8')).toBe('Mine.')
})

test('init fills the working directory without replacing it', () => {
  const dir = project()
  const { ino } = statSync(dir)
  expect(run(dir, ['init', '.']).status).toBe(0)
  expect(statSync(dir).ino).toBe(ino)
  expect(run(dir, ['build', '.']).stdout).toContain('coding assistant')
})

test('init takes an empty folder, or one with only hidden files, and quotes its name in the commands', () => {
  const dir = project({ 'kept/.gitkeep': '' })
  mkdirSync(join(dir, 'my prompts'))
  expect(run(dir, ['init', 'my prompts']).stdout).toContain("dsh-prompt build 'my prompts'\n")
  expect(run(dir, ['init', 'kept']).status).toBe(0)
  expect(readdirSync(join(dir, 'kept'))).toEqual(expect.arrayContaining(['.gitkeep', 'persona.md']))
})

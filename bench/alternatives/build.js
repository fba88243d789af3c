import { readFile } from 'node:fs/promises'
import { program } from 'commander'
import { compile } from './compile.js'

await program
  .argument('<folder>')
  .option('--async', 'read with fs/promises, one file after another')
  .action(async (folder, flags) => {
    process.stdout.write(`${await compile(folder, flags.async ? readFile : undefined)}\n`)
  })
  .parseAsync()

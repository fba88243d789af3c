import { program } from 'commander'
import { compile } from './compile.js'

await program
  .argument('<folder>')
  .action(async folder => void process.stdout.write(`${await compile(folder)}\n`))
  .parseAsync()

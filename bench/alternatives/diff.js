import { program } from 'commander'
import { compile } from './compile.js'
import { compareTokens } from './tokenizer.js'

await program
  .argument('<before>')
  .argument('<after>')
  .action(async (before, after) =>
    console.log(JSON.stringify(await compareTokens(await compile(before), await compile(after)))),
  )
  .parseAsync()

// A log read and parsed line by line, as Node's documentation shows it.
import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline'

let calls = 0
for await (const line of createInterface({ input: createReadStream(process.argv[2]) }))
  if (JSON.parse(line)) calls++
console.log(calls)

// Runs one step for `step` in contenders.js. A step takes the number of the turn and gives its output.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { read } from './read.js'

const BATCH_MS = 40
/** Long enough for V8 to finish optimising any of the steps. */
const WARM_UP_MS = 1500
const [file, name, json] = process.argv.slice(2)
const options = JSON.parse(json)
const { STEPS } = await import(`./steps/${file}.js`)
const step = await STEPS[name]({ ...JSON.parse(readFileSync(options.input, 'utf8')), ...options })
let turn = 0

async function timeOf(calls) {
  const started = performance.now()
  for (let call = 0; call < calls; call++) {
    const output = await step(turn++)
    if (typeof output === 'string') read(output)
  }
  return (performance.now() - started) / calls
}

let batch = 1
for (const end = performance.now() + WARM_UP_MS; performance.now() < end;)
  batch = Math.min(batch * 50, Math.ceil(BATCH_MS / (await timeOf(batch))))
console.log('ready')
for await (const request of createInterface({ input: process.stdin })) {
  if (request === 'sample') console.log(await timeOf(batch))
  else {
    const outputs = JSON.stringify([await step(1), await step(2)].map(step.toOutput ?? (output => output)))
    console.log(JSON.stringify(createHash('sha256').update(outputs).digest('hex')))
  }
}

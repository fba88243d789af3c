// The least that any reader of a log must do: read it, cut it into lines and parse each.
import { createReadStream } from 'node:fs'

const pending = []
let calls = 0
for await (const chunk of createReadStream(process.argv[2], { highWaterMark: 1 << 20 })) {
  let start = 0
  for (let end; (end = chunk.indexOf(10, start)) >= 0; start = end + 1) {
    const piece = chunk.subarray(start, end)
    if (JSON.parse((pending.length > 0 ? Buffer.concat([...pending.splice(0), piece]) : piece).toString()))
      calls++
  }
  pending.push(chunk.subarray(start))
}
console.log(calls)

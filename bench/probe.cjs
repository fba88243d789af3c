// Preloaded into a measured process, to report its memory in bytes on descriptor 3.
const { existsSync, readFileSync, writeSync } = process.getBuiltinModule('node:fs')

/** On Linux `maxRSS` starts from the parent's size, so the kernel's figure for this program is read instead. */
function peak() {
  const status = existsSync('/proc/self/status') && readFileSync('/proc/self/status', 'utf8')
  return 1024 * (status ? Number(/VmHWM:\s*(\d+)/.exec(status)[1]) : process.resourceUsage().maxRSS)
}

function report() {
  globalThis.gc?.()
  const { heapUsed, external, rss } = process.memoryUsage()
  writeSync(3, `${JSON.stringify({ peak: peak(), live: heapUsed + external, rss })}\n`)
}

process.on('exit', report)
process.on('SIGUSR2', report)

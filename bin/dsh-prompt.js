#!/usr/bin/env node
// Starts the CLI from the bytecode that the build saved. This is CommonJS, which spares loading Node's ESM loader.
const { existsSync, readFileSync } = require('node:fs')
const { join } = require('node:path')
const { Script } = require('node:vm')

const filename = join(__dirname, '../dist/cli.cjs')
const source = readFileSync(filename)
// All of a cache is decoded before anything runs, so `build` has one without the other commands' code.
const cacheFile = `${filename}${process.argv[2] === 'build' ? '.build' : ''}.cache`
const cache = existsSync(cacheFile) ? readFileSync(cacheFile) : Buffer.alloc(0)

// V8 refuses bytecode from another version or other flags, but of the source it checks only the length.
// So the cache opens with the source that it was made from.
const isCurrent = source.equals(cache.subarray(0, source.length))
const cachedData = isCurrent ? cache.subarray(source.length) : undefined
const script = new Script(source.toString(), { filename, cachedData })

module.exports = { cacheFile, source, script }
script.runInThisContext()(require, filename)

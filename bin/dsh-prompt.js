#!/usr/bin/env node
// Starts the CLI from the bytecode that the build saved. This is CommonJS, which spares loading Node's ESM loader.
const { existsSync, readFileSync } = require('node:fs')
const { join } = require('node:path')
const { Script } = require('node:vm')

/** The bundles that have been loaded, by their path in `dist`. */
const bundles = (exports.bundles = new Map())

/** Runs a bundle, which is one function. */
function load(path, variant = '') {
  const filename = join(__dirname, '../dist', path)
  const source = readFileSync(filename)
  const cacheFile = `${filename}${variant}.cache`
  const cache = existsSync(cacheFile) ? readFileSync(cacheFile) : Buffer.alloc(0)

  // V8 refuses bytecode from another version or other flags, but of the source it checks only the length.
  // So the cache ends with the source that it was made from. Bytecode that is not aligned would be copied.
  const isCurrent = source.equals(cache.subarray(-source.length))
  const cachedData = isCurrent ? cache.subarray(0, -source.length) : undefined
  const script = new Script(source.toString(), { filename, cachedData })

  const bundle = { cacheFile, filename, script, exports: {} }
  bundles.set(path, bundle)
  script.runInThisContext()(requireInBundle, filename, bundle, bundle.exports)
  return bundle
}

function requireInBundle(id) {
  return id.startsWith('./') ? (bundles.get(id) ?? load(id)).exports : require(id)
}

// npm only warns of `engines`.
if (parseInt(process.versions.node) < 26) {
  console.error(`dsh-prompt needs Node 26 or newer, and this is ${process.versions.node}.`)
  process.exit(2)
}

// All of a cache is decoded before anything runs, so `build` has one without the other commands' code.
load('./cli.cjs', process.argv[2] === 'build' ? '.build' : '')

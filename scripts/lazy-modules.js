// An esbuild plugin that puts off loading a module until it is first used. Most runs use none of these.

/** For each module, the importers that get the stand-in. Each of them must only use it inside a function. */
const LAZY = {
  'node:child_process': /commander/,
  stream: /fast-glob|@nodelib/,
  merge2: /fast-glob/,
  'section-matter': /gray-matter/,
  // It sets up `process.stdout` as it loads.
  picocolors: /./,
  // It builds an `Intl.Segmenter` as it loads.
  'string-width': /./,
}

/** esbuild runs a bundled module at its first `require`. */
const standIn = name => `
  const load = () => require(${JSON.stringify(name)})
  module.exports = new Proxy(function () {}, {
    get: (_, key) => (key === '__esModule' ? false : load()[key]),
    apply: (_, self, args) => (load().default ?? load()).apply(self, args),
  })`

export const lazyModules = {
  name: 'lazy modules',
  setup(bundler) {
    const filter = new RegExp(`^(${Object.keys(LAZY).join('|')})$`)
    bundler.onResolve({ filter }, ({ path, importer, namespace, resolveDir }) =>
      namespace !== 'lazy' && LAZY[path].test(importer)
        ? { path, namespace: 'lazy', pluginData: resolveDir }
        : undefined,
    )
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path, pluginData }) => ({
      contents: standIn(path),
      resolveDir: pluginData,
    }))
  },
}

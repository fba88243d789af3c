import { defineConfig, type OxlintOverride } from 'oxlint'

/** Each folder of `src` may import only from those before it. */
const LAYERS = [
  'syntax',
  'secrets',
  'host',
  'providers',
  'tokens',
  'program',
  'evaluate',
  'captured',
  'cache',
  'registry',
  'workspace',
  'import',
  'instructions',
  'lint',
  'compile',
  'replay',
  'report',
  'harness',
  'lsp',
  'cli',
]

const oneWayImports = LAYERS.map((layer, index): OxlintOverride => ({
  files: [`src/${layer}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${[...LAYERS.slice(index + 1).map(name => `${name}/`), '(index|runtime)\\.js'].join('|')})`,
            message: `Imports point towards syntax/: ${LAYERS.join(' ← ')}.`,
          },
          ...(['syntax', 'program', 'evaluate', 'registry'].includes(layer)
            ? [{ regex: '^node:', message: `${layer}/ uses no Node module.` }]
            : []),
        ],
      },
    ],
  },
}))

export default defineConfig({
  ignorePatterns: ['**/dist', 'fixtures'],
  options: { typeAware: true },
  plugins: ['typescript', 'oxc'],
  categories: { correctness: 'error' },
  rules: {
    'no-case-declarations': 'error',
    'no-empty': 'error',
    'no-fallthrough': 'error',
    'no-prototype-builtins': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'preserve-caught-error': 'error',
    'typescript/ban-ts-comment': 'error',
    'typescript/no-empty-object-type': 'error',
    'typescript/no-explicit-any': 'error',
    'typescript/no-unsafe-function-type': 'error',
    // These flag what is meant here, such as `String(value)`, `[...text]` and a method that uses no `this`.
    'typescript/await-thenable': 'off',
    'typescript/no-base-to-string': 'off',
    'typescript/no-implied-eval': 'off',
    'typescript/no-meaningless-void-operator': 'off',
    'typescript/no-misused-spread': 'off',
    'typescript/require-array-sort-compare': 'off',
    'typescript/restrict-template-expressions': 'off',
    'typescript/unbound-method': 'off',
  },
  overrides: [
    {
      files: ['src/**'],
      rules: { 'typescript/explicit-function-return-type': ['error', { allowExpressions: true }] },
    },
    ...oneWayImports,
  ],
})

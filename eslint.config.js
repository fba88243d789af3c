import js from '@eslint/js'
import tseslint from 'typescript-eslint'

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

const oneWayImports = LAYERS.map((layer, index) => ({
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

export default tseslint.config(
  { ignores: ['**/dist', 'fixtures'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { 'no-undef': 'off' } },
  {
    files: ['src/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  // `require` is the one way to load on demand that is synchronous, and that bundlers follow.
  { files: ['bin/**', 'src/**'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  oneWayImports,
)

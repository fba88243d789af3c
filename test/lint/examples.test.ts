import { expect, it } from 'vitest'
import { RULES } from '../../src/lint/catalog.js'
import { lint, words } from './helpers.js'

/** For each rule, a folder that breaks only it, and the files that mend that folder. */
const EXAMPLES = {
  'turn-value-in-system': {
    bad: {
      'dsh-prompt.json': { variables: { now: { changes: 'turn' } } },
      'clock.md': 'The time is {{now}}.',
    },
    good: { 'clock.md': '---\nkind: context\n---\nThe time is {{now}}.' },
  },
  'looks-volatile': {
    bad: {
      'vars.json': { snapshot: '2026-03-01T09:30:00Z' },
      'data.md': 'The catalogue was exported at {{snapshot}}.',
    },
    good: { 'dsh-prompt.json': { variables: { snapshot: { changes: 'never' } } } },
  },
  'volatile-before-stable': {
    bad: {
      'dsh-prompt.json': { variables: { user: { changes: 'conversation', example: 'Ada' } } },
      'greeting.md': 'You are helping {{user}}.',
      'handbook.md': `${words(400)}`,
    },
    good: { 'greeting.md': '---\norder: task\n---\nYou are helping {{user}}.' },
  },
  'prefix-below-minimum': {
    bad: { 'dsh-prompt.json': { model: 'claude-sonnet-4-5' }, 'handbook.md': `${words(400)}` },
    good: { 'handbook.md': `${words(1500)}` },
  },
  'secret-in-prompt': {
    bad: {
      'vars.json': { database: 'postgres://app:Zq81mTr4vx@db.internal/orders' },
      'database.md': 'Orders are in {{database}}.',
    },
    good: { 'vars.json': { database: 'postgres://db.internal/orders' } },
  },
  'hidden-tool': {
    bad: {
      'dsh-prompt.json': { knownTools: ['edit'], scopes: { reviewer: { hideTools: ['edit'] } } },
      'files.md': 'Read first. Then use {{tool:edit}}.',
    },
    good: { 'files.md': 'Read first.{{#if tool:edit}} Then use {{tool:edit}}.{{/if}}' },
  },
  'untested-optional': {
    bad: { 'dsh-prompt.json': { variables: { nick: { optional: true } } }, 'user.md': 'Call them {{nick}}.' },
    good: { 'user.md': '{{#if nick}}Call them {{nick}}.{{/if}}' },
  },
  'comment-sent': {
    bad: { 'refunds.md': '<!-- TODO: ask legal. -->\nRefund up to 50 euros.' },
    good: { 'refunds.md': '{{!-- TODO: ask legal. --}}\nRefund up to 50 euros.' },
  },
  'unfilled-placeholder': {
    bad: {
      'vars.json': { product: 'Atlas' },
      'persona.md': 'You support {{product}}, for the ${product} team.',
    },
    good: { 'persona.md': 'You support {{product}}, for the {{product}} team.' },
  },
  'unclosed-reference': {
    bad: {
      'vars.json': { product: 'Parcelway' },
      'persona.md': 'You support {{product}}. Never speak ill of {{product}.',
    },
    good: { 'persona.md': 'You support {{product}}. Never speak ill of {{product}}.' },
  },
  'invisible-character': {
    bad: { 'rules.md': 'Never run de\u200Bploy without asking.' },
    good: { 'rules.md': 'Never run deploy without asking.' },
  },
  'duplicate-content': {
    bad: { 'style.md': `${words(60)}`, 'tone.md': `Be friendly.\n${words(60)}` },
    good: { 'tone.md': 'Be friendly.' },
  },
  'size-cap': {
    bad: { 'AGENTS.md': `${words(7000)}` },
    good: { 'AGENTS.md': 'Read docs/testing.md before you change a test.' },
  },
  'unused-variable': {
    bad: {
      'vars.json': { product: 'Parcelway', old_name: 'Boxly' },
      'persona.md': 'You support {{product}}.',
    },
    good: { 'vars.json': { product: 'Parcelway' } },
  },
  'unreachable-section': {
    bad: {
      'persona.md': 'You are a coding agent.',
      'summary.md': '---\ncomplete: true\n---\nSummarise the conversation.',
    },
    good: { 'summary.md': '---\ncomplete: true\nscope: summariser\n---\nSummarise the conversation.' },
  },
  'invalid-tool-name': {
    bad: {
      'core.tools.json': [
        { name: 'files.read', description: 'Reads a file.', parameters: { type: 'object' } },
      ],
    },
    good: {
      'core.tools.json': [
        { name: 'files_read', description: 'Reads a file.', parameters: { type: 'object' } },
      ],
    },
  },
  'rejected-schema': {
    bad: {
      'dsh-prompt.json': { model: 'claude-opus-5', rules: { 'prefix-below-minimum': 'off' } },
      'core.tools.json': [
        { name: 'find', parameters: { type: 'object', properties: { 'order id': { type: 'string' } } } },
      ],
    },
    good: {
      'core.tools.json': [
        { name: 'find', parameters: { type: 'object', properties: { order_id: { type: 'string' } } } },
      ],
    },
  },
  'rejected-request': {
    bad: {
      'dsh-prompt.json': { model: 'azure/gpt-4o', rules: { 'prefix-below-minimum': 'off' } },
      'core.tools.json': [{ name: 'quote', description: words(300) }],
    },
    good: { 'core.tools.json': [{ name: 'quote', description: words(100) }] },
  },
}

it.each(Object.entries(RULES))('%s finds its bad example, and passes the good one', (code, { severity }) => {
  const { bad, good } = EXAMPLES[code]
  expect(lint(bad)).toMatchObject({ diagnostics: [{ code, severity }], status: severity === 'error' ? 1 : 0 })
  expect(lint({ ...bad, ...good }).found).toEqual([])
})

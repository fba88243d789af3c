import { expect, it } from 'vitest'
import { readToolEntry } from '../../src/providers/tool-entry.js'

const schema = { type: 'object', properties: { path: { type: 'string' } } }
const about = { name: 'read', description: 'Read a file.', strict: true }

it.each([
  ['ours', { ...about, parameters: schema }, ['parameters']],
  ['Anthropic', { type: 'custom', ...about, input_schema: schema }, ['input_schema']],
  ['Responses', { type: 'function', ...about, parameters: schema }, ['parameters']],
  ['Chat', { type: 'function', function: { ...about, parameters: schema } }, ['function', 'parameters']],
  [
    'MCP',
    { ...about, title: 'Read', inputSchema: schema, annotations: {}, future: {} },
    ['inputSchema'],
    { title: 'Read', annotations: {}, future: {} },
  ],
  ['Bedrock', { toolSpec: { ...about, inputSchema: { json: schema } } }, ['toolSpec', 'inputSchema', 'json']],
])('reads a tool in the spelling of %s, without copying its schema', (_, entry, parametersPath, extra) => {
  const read = readToolEntry(entry)
  expect(read).toEqual({ tool: { ...about, parameters: schema }, parametersPath, extra })
  expect(read.tool.parameters).toBe(schema)
})

it('gives a tool without a schema an empty one', () => {
  expect(readToolEntry({ name: 'now', description: null, strict: null, annotations: {} })).toEqual({
    tool: { name: 'now', parameters: { type: 'object', properties: {} } },
    extra: { annotations: {} },
  })
})

it.each([
  [{ name: 'read', paramters: schema }, '"paramters"'],
  [{ name: 'read', properties: {} }, '"properties"'],
  [{ function: { name: 'read', args: schema } }, '"args"'],
  [{ function: { name: 'read' }, parameters: schema }, 'beside its name'],
  [{ name: 'read', descripton: 'Read.', parameters: schema }, 'Did you mean "description"'],
  [{ name: 'read', parameters: schema, input_schema: schema }, 'Keep one'],
  [{ name: 'read', parameters: [] }, 'not a JSON Schema'],
  [{ name: 'read', strict: 'yes' }, 'true or false'],
  [{ name: 'web_search', type: 'web_search_20250305' }, 'Only function tools'],
  [{ parameters: schema }, '"name"'],
  ['read', 'must be an object'],
])('says what is wrong with %j', (entry, words) => {
  expect(readToolEntry(entry)).toEqual(expect.stringContaining(words))
})

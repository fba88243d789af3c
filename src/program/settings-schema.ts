import type { SchemaObject as Schema } from 'ajv'
import { PROVIDERS, TTLS } from '../providers/options.js'
import { TYPES } from './declaration.js'
import { LIFETIMES } from './lifetime.js'
import { RULE_LEVELS } from './options.js'
import { RULE_NAMES } from './rule-names.js'

const object = (description: string, properties: Record<string, Schema>): Schema => ({
  description,
  type: 'object',
  properties,
  additionalProperties: false,
})
const byName = (description: string, each: Schema): Schema => ({
  description,
  type: 'object',
  additionalProperties: each,
})
const word = (description?: string): Schema => ({ description, type: 'string', minLength: 1 })
const words = (description: string): Schema => ({ description, type: 'array', items: word() })
const choice = (description: string, choices: readonly string[]): Schema => ({
  description,
  type: 'string',
  enum: choices,
})

const budget = {
  maxTokens: {
    description: 'The budget for the system prompt and tools, in tokens.',
    type: 'integer',
    minimum: 1,
  },
  maxBytes: {
    description: 'The budget for the system prompt and tools, in UTF-8 bytes.',
    type: 'integer',
    minimum: 1,
  },
}

const ANY_TYPE = { $ref: '#/definitions/type' }
const typeKeys = {
  type: choice('With this, it needs a value unless it has a default or is optional.', TYPES),
  enum: {
    description: 'The only values that it can take.',
    type: 'array',
    items: { type: ['string', 'number'] },
  },
  properties: byName("An object's fields.", ANY_TYPE),
  required: words(
    'The fields that must be there. Default: those with a type, but no default and not optional.',
  ),
  items: ANY_TYPE,
  default: { description: 'Its value when it gets no other.' },
  optional: { description: 'It may be without a value, which tests as off.', type: 'boolean' },
  sortBy: word('The field by which a list is sorted; "this" for the items themselves.'),
  trim: { description: 'Takes white space off both ends of a text.', type: 'boolean' },
  format: choice('Lets a list or an object be printed.', ['json']),
  description: { description: 'For people.', type: 'string' },
}

const SETTINGS = object('Settings of a dsh-prompt folder.', {
  $schema: word('Where editors find this schema.'),
  extends: { ...words('Folders, from this one, that it is laid over.'), type: ['array', 'string'] },
  provider: choice('Whose cache rules apply. Default: the maker of the model, else deepseek.', PROVIDERS),
  model: word("Picks that model's cache minimum, prices and marker support."),
  tokenizer: word(
    'deepseek, o200k, cl100k, claude, or the path of a tokenizer.json from this folder. Default: by provider.',
  ),
  chatTemplate: word("The path of a local server's chat template. Default: the one beside a tokenizer.json."),
  cache: object("Overrides for the provider's cache rules.", {
    ttl: choice('How long the tools and the first block stay cached.', TTLS),
    markers: { description: 'Whether requests carry cache markers.', type: 'boolean' },
    minTokens: { description: 'The shortest prefix that is cached.', type: 'integer', minimum: 0 },
    readPrice: {
      description: 'The price of a cache read, as a multiple of the input price.',
      type: 'number',
      minimum: 0,
    },
    writePrice: { description: 'The price of a cache write, likewise.', type: 'number', minimum: 0 },
    inputPrice: { description: 'Dollars for a million input tokens.', type: 'number', minimum: 0 },
  }),
  variables: byName(
    'Declares variables, above all those whose values come at run time.',
    object('One variable.', {
      changes: choice('How often its value changes.', LIFETIMES),
      example: {
        description: 'Stands in for the run-time value in lint, diff, watch and explain. It is never built.',
      },
      ...typeKeys,
    }),
  ),
  scopes: byName(
    'Settings for a scope and those below it.',
    object('One scope.', {
      vars: byName('Values that win over vars.json.', {}),
      onlyTools: words('The only tools that it may see. Scopes below can only narrow the list.'),
      hideTools: words('Tools that it does not see.'),
      context: { description: 'false leaves the runtime context out.', type: 'boolean' },
      ...budget,
    }),
  ),
  toolOrder: words('Tool names in order, with "<unlisted-tools>" once for the rest. Default: by name.'),
  knownTools: words('The names of tools that code registers, which templates and settings may then mention.'),
  ...budget,
  contextHeader: { description: 'The first line of the runtime-context snapshot.', type: 'string' },
  ignore: words('Globs, from this folder, of files to pass over.'),
  rules: object(
    'The severity of lint rules.',
    Object.fromEntries(RULE_NAMES.map(name => [name, choice(`The ${name} rule.`, RULE_LEVELS)])),
  ),
})

/** `dsh-prompt.json`. The build makes the loader's validator from it, and the package ships it for editors. */
export const SETTINGS_SCHEMA: Schema = {
  ...SETTINGS,
  definitions: { type: object('The type of a field or an item.', typeKeys) },
}

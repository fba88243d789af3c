// 32 KB with 50 conditions and a list of 20, under values that never repeat.
const CONDITIONS = 50
const ITEMS = 20
const BYTES = 32 * 1024
const flags = Array.from({ length: CONDITIONS }, (_, index) => `flag_${index}`)

/** Sections of the input's text, each with five conditions. Both languages read them alike. */
function sectionsOf({ sections }) {
  const text = sections
    .map(section => section.text.replace(/[{}]/g, ''))
    .join(' ')
    .replace(/\s+/g, ' ')
  let at = 0
  const take = share => text.slice(at, (at += Math.round((share * BYTES) / CONDITIONS))).trim()
  const lines = flags.map(flag => `${take(0.7)} {{#if ${flag}}}${take(0.3)}{{else}}${take(0.1)}{{/if}}.`)
  const groups = Array.from({ length: CONDITIONS / 5 }, (_, index) =>
    lines.slice(5 * index, 5 * index + 5).join('\n'),
  )
  return [
    ...groups,
    'Skills of {{user}}:\n{{#each skills as |skill|}}\n- {{skill.name}}: {{skill.description}}\n{{/each}}\nEnd.',
  ]
}

/** The flags and lists are made beforehand, so that making them is not timed. The user's name never repeats. */
function valuesByTurn() {
  const pool = Array.from({ length: 257 }, (_, turn) => ({
    ...Object.fromEntries(
      flags.map((flag, index) => [flag, (Math.imul(turn + 1, 0x9e3779b1 + 2 * index) & 0x8000) > 0]),
    ),
    skills: Array.from({ length: ITEMS }, (_, index) => ({
      name: `skill-${index}`,
      description: `Does job ${turn + index}.`,
    })),
    user: '',
  }))
  return turn => Object.assign(pool[turn % pool.length], { user: `user ${turn}` })
}

export const STEPS = {
  async ours(input) {
    const { SystemPrompt } = await import('../../dist/index.js')
    const skills = {
      type: 'array',
      items: { properties: { name: { type: 'string' }, description: { type: 'string' } } },
    }
    const variables = {
      ...Object.fromEntries(flags.map(flag => [flag, { type: 'boolean' }])),
      skills,
      user: { type: 'string' },
    }
    const prompt = new SystemPrompt(input.typed ? { variables } : {})
    sectionsOf(input).forEach((text, order) => prompt.section({ name: `part-${order}`, order, text }))
    const valuesAt = valuesByTurn()
    return turn => prompt.render({ variables: valuesAt(turn) })
  },

  async handlebars(input) {
    const { default: Handlebars } = await import('handlebars')
    const code = Handlebars.precompile(sectionsOf(input).join('\n\n'), {
      noEscape: true,
      knownHelpersOnly: true,
    })
    const render = Handlebars.template(new Function(`return ${code}`)())
    const valuesAt = valuesByTurn()
    return turn => render(valuesAt(turn))
  },
}

import { Command, Option } from 'commander'
import type { Reporter } from '../report/diagnostics/reporters.js'
import type { Diagnostic } from '../syntax/diagnostic.js'
import { VERSION } from '../syntax/version.js'
import {
  addInputFlags,
  addJsonFlag,
  addModuleFlags,
  addOutputFlags,
  collect,
  instructionsOption,
  notEmpty,
  percent,
  refuseContradictions,
  reporterOption,
  wholeNumber,
} from './flags.js'
import { addReplayFlags } from './replay-flags.js'
import { run } from './run.js'

const TARGET = 'a folder, a .md file, a saved build or captured request (.json), or a finished prompt'

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map(line => `  dsh-prompt ${line}`).join('\n')}`
}

const program = new Command('dsh-prompt')
  .description(
    'Compiles a folder of Markdown files into a system prompt, and shows what breaks its prefix cache.',
  )
  .version(VERSION)
  .showHelpAfterError('Run it with --help for the options.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .addHelpText('after', examples('init', 'build prompts --scope reviewer', 'diff main', 'explain AGENTS.md'))

/** A command is imported only when it runs, so that `build` loads no watcher and no tokenizer. */
function onDemand<Operand, Flags>(
  load: () => Promise<(operand: Operand, flags: Flags, problems: Diagnostic[]) => Promise<void>>,
): (operand: Operand, flags: Flags & { reporter?: Reporter }) => Promise<void> {
  return (operand, flags) =>
    run(async problems => (await load())(operand, flags, problems), flags.reporter, String(operand))
}

addInputFlags(addOutputFlags(program.command('build')), 'global')
  .description('print the prompt, or a provider request')
  .argument('[target]', TARGET, 'prompts')
  .option('--check', 'compare with the output files and write nothing')
  .addHelpText(
    'after',
    examples(
      'build --scope reviewer --var cwd=/repo',
      'build --format anthropic --vars prod.env',
      'build --all-scopes --out-dir built --check',
    ),
  )
  .action(onDemand(async () => (await import('./commands/build.js')).build))

addModuleFlags(program.command('compile'))
  .description('write the prompt as one typed module, to ship inside an application')
  .argument('[target]', 'a folder, a .md file or a finished prompt', 'prompts')
  .addHelpText(
    'after',
    examples('compile --out src/prompt.ts', 'compile prompts --out lib/prompt.js --check'),
  )
  .action(onDemand(async () => (await import('./commands/compile.js')).compile))

addInputFlags(addJsonFlag(program.command('diff'), 'format'), 'all')
  .description('show what changed, and where the prefix cache breaks')
  .argument('[before]', 'a target, or a git revision of AFTER (default: HEAD)')
  .argument('[after]', `${TARGET} (default: prompts)`)
  .option('--before-vars <file>', 'values for BEFORE, in place of --vars', collect)
  .option('--before-scope <name>', 'the scope of BEFORE, to compare two scopes', notEmpty)
  .addOption(
    new Option('--format <name>', 'the kind of report')
      .choices(['pretty', 'markdown', 'json'])
      .default('pretty'),
  )
  .option('--exit-code', 'fail if the output changed')
  .option('--min-shared <percent>', 'fail if a scope keeps less of its prefix', percent)
  .option('--min-reused <percent>', 'fail if the provider reuses less of a changed scope', percent)
  .option('--allow-broken-base', 'let the gates pass when BEFORE cannot be compared with')
  .addHelpText(
    'after',
    examples(
      'diff',
      'diff origin/main --format markdown --min-shared 50',
      'diff --before-vars stage.env --vars prod.env',
      'diff request-1.json request-2.json',
    ),
  )
  .action((_before, _after, flags, { args }) =>
    run(async problems => (await import('./commands/diff.js')).diff(args, flags, problems)),
  )

addInputFlags(addOutputFlags(program.command('watch')), 'all')
  .description('report the cache break of every save')
  .argument('[target]', TARGET, 'prompts')
  .option('--against <revision>', 'measure the total break from a git revision', notEmpty)
  .option('--json', 'print one JSON event a line')
  .addHelpText(
    'after',
    examples('watch', 'watch --against main --scope reviewer', 'watch --out src/prompt.ts'),
  )
  .action(onDemand(async () => (await import('./commands/watch.js')).watch))

addInputFlags(program.command('explain'), 'global')
  .description('show where the tokens go, and what caching saves')
  .argument('[target]', TARGET, 'prompts')
  .addOption(instructionsOption('show what each coding agent loads in a folder (default: .)'))
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    examples('explain --scope reviewer --model claude-opus-5', 'explain AGENTS.md --literal'),
  )
  .action((path, flags, { args }) =>
    run(async problems =>
      flags.instructions
        ? (await import('./commands/explain-instructions.js')).explainInstructions(
            args[0] ?? '.',
            flags,
            problems,
          )
        : (await import('./commands/explain.js')).explain(path, flags, problems),
    ),
  )

addInputFlags(addJsonFlag(program.command('lint'), 'reporter'), 'all')
  .description('check for errors, leaked secrets and faults that defeat the cache')
  .argument('[targets...]', TARGET, ['prompts'])
  .addOption(instructionsOption("check coding agents' instruction files in a folder (default: .)"))
  .addOption(reporterOption('how to print findings'))
  .option('--fix', 'mend the faults that have just one fix')
  .option('--max-warnings <n>', 'fail when there are more warnings than this', wholeNumber(0))
  .addHelpText(
    'after',
    examples('lint', 'lint prompts --reporter github --max-warnings 0', 'lint AGENTS.md request.json'),
  )
  .action((paths, flags, { args }) => {
    const targets = flags.instructions && args.length === 0 ? ['.'] : paths
    return run(async problems => (await import('./commands/lint.js')).lint(targets, flags, problems))
  })

addReplayFlags(program.command('replay'))
  .description('find the causes of the cache misses in a log of calls, and what each costs')
  .argument('[logs...]', 'JSON lines, HAR, a cassette or an export, gzipped or not; - is stdin')
  .addHelpText(
    'after',
    examples(
      'replay calls.jsonl --prompts prompts',
      'replay logs/*.gz --format html > report.html',
      'replay app.log --map request=data.body,usage=data.usage,time=ts',
    ),
  )
  .action(onDemand(async () => (await import('./commands/replay.js')).replay))

program
  .command('init')
  .description('write a small prompt folder to start from')
  .argument('[dir]', 'a new or empty folder', notEmpty, 'prompts')
  .action(onDemand(async () => (await import('./commands/init.js')).init))

program
  .command('import')
  .description('split an existing prompt into sections that rebuild to the same text')
  .argument('<file>', 'Markdown, text, or a captured request (.json)', notEmpty)
  .requiredOption('--out <dir>', 'a new or empty folder', notEmpty)
  .option('--keep-vars <names>', 'the {{names}} that become variables, with commas between', collect)
  .option('--keep-secrets', 'copy what looks like a credential, which otherwise stops the import')
  .addHelpText(
    'after',
    examples('import AGENTS.md --out prompts', 'import request.json --out prompts --keep-vars cwd'),
  )
  .action(onDemand(async () => (await import('./commands/import.js')).importFile))

program
  .command('lsp')
  .description('run the language server, for an editor')
  .option('--stdio', 'talk over stdin and stdout (the default)')
  .addOption(new Option('--clientProcessId <id>').hideHelp())
  .action(async () => (await import('./commands/lsp.js')).lsp())

program.hook('preSubcommand', (_, command) => refuseContradictions(command))

// All output has been awaited. A natural exit would first finish garbage collection that nothing needs.
program.hook('postAction', (_, command) => {
  if (!['watch', 'lsp'].includes(command.name())) process.exit()
})

void program.parseAsync()

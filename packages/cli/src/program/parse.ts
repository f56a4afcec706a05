import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import type { CommandSpec } from '../commands/command.js';
import { commands } from '../commands/index.js';
import { globalFlags } from '../commands/flags.js';
import type { Failure } from '../output/diagnostics.js';
import type { Io } from '../output/io.js';

export type Parsed =
  | {
      readonly command: CommandSpec;
      readonly flags: Record<string, unknown>;
      readonly args: readonly string[];
    }
  | { readonly usageError: Failure }
  /** Help or the version has been printed. */
  | { readonly exitCode: number };

const EXAMPLES = [
  'validate -f cluster.yaml',
  'plan -f cluster.yaml',
  'apply -f cluster.yaml --wait',
  'explain weave.noMasqLocal',
];

/** The first words that several commands share. One command's summary would be untrue of the others. */
const GROUPS: Readonly<Record<string, string>> = {
  node: 'set up this machine for a CNI, or clean up after one',
  cloud: 'check a cloud, and list, describe or clean up what Netloom has made in it',
  new: 'create a package for a CNI, an add-on or a cloud of your own',
};

/** The tree of commands. Only those that `argv` names get their flags. */
export function createProgram(
  argv: readonly string[],
  io: Pick<Io, 'stdout' | 'stderr'>,
  onParsed: (parsed: Parsed) => void,
): Command {
  const program = new Command('netloom')
    .description("Makes a Kubernetes cluster's networking match its cluster file.")
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show help')
    .helpCommand('help [command]', 'show help for a command')
    .addHelpText('after', examples(EXAMPLES))
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
      // Reported by the caller, like any other failure.
      outputError: () => undefined,
    })
    .exitOverride();
  globalFlags().forEach((flag) => program.addOption(flag));

  for (const command of commands) {
    const parser = addCommand(program, command)
      .aliases([...(command.aliases ?? [])])
      .description(command.summary)
      .addHelpText('after', examples(command.examples))
      .action(() => {
        onParsed({ command, flags: parser.optsWithGlobals(), args: parser.args });
      });
    if (command.choices) parser.registeredArguments[0]?.choices(command.choices);
    // Declaring every command's flags would slow each start.
    const words = [command.usage.split(' ')[0], ...(command.aliases ?? [])];
    if (argv.some((word) => words.includes(word))) {
      command.flags().forEach((flag) => parser.addOption(flag));
    }
  }
  return program;
}

export function parse(argv: readonly string[], io: Pick<Io, 'stdout' | 'stderr'>): Parsed {
  let parsed: Parsed = { exitCode: 0 };
  const chosen = ['netloom'];

  const program = createProgram(argv, io, (result) => (parsed = result));
  for (const parent of [program, ...program.commands]) {
    parent.hook('preSubcommand', (_, next) => void chosen.push(next.name()));
  }

  try {
    const named = commands.find(({ usage }) => argv.includes(usage));
    program.parse(named?.normalizeArgs?.(argv) ?? argv, { from: 'user' });
    return parsed;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0 || error.code === 'commander.help') {
      return { exitCode: error.exitCode };
    }
    const message = error.message.replace(/^error: /, '').replace(/\n\((.*)\)$/, '. $1');
    return { usageError: { code: 'usage', message, hint: `See "${chosen.join(' ')} --help".` } };
  }
}

/** A command of two words goes under its first, whose flags it shares. */
function addCommand(program: Command, command: CommandSpec): Command {
  const { usage, summary } = command;
  const [, group, rest = usage] = /^(\S+) ([a-z].*)$/.exec(usage) ?? [];
  if (!group) return program.command(usage);
  const parent =
    program.commands.find((other) => other.name() === group) ??
    program
      .command(group)
      .description(GROUPS[group] ?? summary)
      .addHelpText('after', examples(command.examples));
  return parent.command(rest);
}

/** Read from the raw words, so that a command line that does not parse still fails in JSON. */
export function asksForJson(argv: readonly string[]): boolean {
  return argv.some(
    (word, index) =>
      /^(-o=?|--output=)json$/.test(word) ||
      (/^(-y?o|--output)$/.test(word) && argv[index + 1] === 'json'),
  );
}

function examples(lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  netloom ${line}`).join('\n')}`;
}

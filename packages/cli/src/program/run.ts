import type { Invocation } from '../commands/command.js';
import type { Io } from '../output/io.js';
import { createOutput } from '../output/output.js';
import { asksForJson, parse } from './parse.js';

/** Runs one command line, without the program's name, and resolves to its exit code. */
export async function run(argv: readonly string[], io: Io): Promise<number> {
  if (argv[0] === 'complete' && argv[1] === '--') {
    return (await import('./suggest.js')).suggest(argv.slice(2), io);
  }
  const parsed = parse(argv, io);
  if ('exitCode' in parsed) return parsed.exitCode;

  const json = 'usageError' in parsed ? asksForJson(argv) : parsed.flags.output === 'json';
  const output = createOutput(io, json, 'flags' in parsed && parsed.flags.output === 'markdown');
  try {
    if ('usageError' in parsed) {
      output.fail(parsed.usageError);
      return 1;
    }
    const handler = await parsed.command.load();
    // The parser has checked the flags against the list that the command's type describes.
    const invocation = { flags: parsed.flags, args: parsed.args, io, output } as Invocation<never>;
    return await Promise.race([handler(invocation), io.stalled?.then(failAsStalled) ?? []].flat());
  } catch (error) {
    const { reportError } = await import('../output/errors.js');
    reportError(error, io, output);
    return 1;
  } finally {
    output.end();
  }
}

function failAsStalled(): never {
  throw new Error('The command was waiting for something that can never happen.');
}

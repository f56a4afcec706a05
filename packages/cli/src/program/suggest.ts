// Answers `netloom complete -- WORDS`, which the completion scripts run at each Tab.
import { ShellCompDirective } from '@bomb.sh/tab';
import tab from '@bomb.sh/tab/commander';
import type { Command } from 'commander';
import { printedBy } from '../commands/completion/printed.js';
import type { Io } from '../output/io.js';
import { createProgram } from './parse.js';

/** The placeholders that stand for a path. A channel's URL may be one. */
const PATH = /[<[](file|dir|manifest|module|source|url\.\.\.)[>\]]/;

/** Prints a line for each way to finish the last word, then one that says whether files fit. */
export function suggest(words: readonly string[], io: Io): number {
  // The library takes the word after `--flag=value` for the flag's value.
  const before = words
    .slice(0, -1)
    .flatMap((word) => /^(--[^=]+)=(.*)/.exec(word)?.slice(1) ?? word);
  const program = createProgram(before, io, () => undefined);
  const root = tab(program);
  root.commands.delete('complete');

  // The library never allows file names, so its last line is replaced where a path is due.
  let isPath = false;
  const markPath = (): void => void (isPath = true);
  function findPaths(command: Command, names: readonly string[]): void {
    const known = names.length > 0 ? root.commands.get(names.join(' ')) : root;
    for (const option of command.options.filter(({ flags }) => PATH.test(flags))) {
      const offered = known?.options.get(option.name());
      if (offered) offered.handler = markPath;
    }
    if (PATH.test(command.usage())) known?.arguments.forEach((one) => (one.handler = markPath));
    for (const child of command.commands) findPaths(child, [...names, child.name()]);
  }
  findPaths(program, []);

  const lines = printedBy(() => root.parse([...before, words.at(-1) ?? '']));
  if (isPath) lines.splice(-1, 1, `:${ShellCompDirective.ShellCompDirectiveDefault}`);
  io.stdout.write(`${lines.join('\n')}\n`);
  return 0;
}

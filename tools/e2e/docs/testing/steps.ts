// A guide as the steps that its reader takes. CONTRIBUTING.md, under "Commands in the guides", has the notation.
import { join } from 'node:path';
import { readPage, type Block } from './pages.js';

export interface CommandStep {
  readonly place: string;
  /** As the guide has it, less any comment. */
  readonly line: string;
  readonly exitCode: number;
  /** An excerpt of what it prints, or nothing. */
  readonly output: string;
}

export interface FileStep {
  readonly place: string;
  readonly file: string;
  /** The lines that an edit replaces. Without them, `text` is the whole file. */
  readonly replaces?: string;
  readonly text: string;
}

export type Step = CommandStep | FileStep;

// Not that of testing/cli.ts, which would load the whole CLI into the demo and the benchmark.
const ROOT = join(import.meta.dirname, '../../../..');

export const FILE_MARK = 'file=';

export function stepsOf(page: string, root = ROOT): Step[] {
  return readPage(root, page).blocks.flatMap((block): Step[] => {
    const { place, language, mark, code } = block;
    if (mark.startsWith(FILE_MARK)) return [fileStep(block)];
    if (/^(sh|bash|shell|zsh)$/.test(language))
      return code.split('\n').flatMap((line) => commandStep(place, line));
    if (language !== 'console') return [];
    return code.split(/^\$ /m).flatMap((part) => {
      const [line = '', ...output] = part.trimEnd().split('\n');
      return commandStep(place, line, output.join('\n'));
    });
  });
}

function commandStep(place: string, text: string, output = ''): CommandStep[] {
  const [line = '', comment = ''] = text.split(/(?:^|\s+)#\s*/);
  const exitCode = Number(/\bexits (\d+)/.exec(comment)?.[1] ?? 0);
  return line === '' ? [] : [{ place, line, exitCode, output }];
}

function fileStep({ place, language, mark, code }: Block): FileStep {
  const file = mark.slice(FILE_MARK.length);
  if (language !== 'diff') return { place, file, text: `${code}\n` };
  const without = (sign: string) =>
    code
      .split('\n')
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.slice(1))
      .join('\n');
  return { place, file, replaces: without('+'), text: without('-') };
}

/** Splits a `netloom` command, which may send its output to a file but has no other syntax of the shell's. */
export function wordsOf(line: string): { argv: string[]; savesTo?: string } {
  const [command = '', savesTo] = line.split(/ (?:>|\| tee) /);
  if (/[^\w ./:,=@-]/.test(command + (savesTo ?? '')))
    throw new Error(`Only plain words can be run without a shell: ${line}`);
  return { argv: command.split(/ +/).slice(1), savesTo };
}

/** For a lab test: the arguments of a command, which the guide must have, with `file` as its cluster file. */
export function fromGuide(guide: string, line: string, file = ''): string[] {
  const page = `docs/guides/${guide}.md`;
  if (!stepsOf(page).some((step) => 'line' in step && step.line === line))
    throw new Error(`${page} no longer has the command: ${line}`);
  return wordsOf(line).argv.map((word, at, argv) => (argv[at - 1] === '-f' ? file : word));
}

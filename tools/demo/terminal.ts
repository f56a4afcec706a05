// What both demos share: narration, running a program in view, and how they end.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { styleText } from 'node:util';
import { isNetloomError, messageOf } from '@netloom/core';
import { abortOnSignals } from '../interrupt.js';

export const ROOT = join(import.meta.dirname, '../..');
export const PROGRAM = join(ROOT, 'packages/cli/bin/netloom.js');

const interrupt = abortOnSignals();
export const { signal } = interrupt;
process.stdout.on('error', () => interrupt.abort());

/** Runs a demo with a scratch folder. A failure is printed, and sets the exit code. */
export async function runDemo(demo: (folder: string) => Promise<void>): Promise<void> {
  try {
    const folder = await mkdtemp(join(tmpdir(), 'netloom-demo-'));
    await demo(folder).finally(() => rm(folder, { recursive: true, force: true }));
  } catch (error) {
    const hint = isNetloomError(error) && error.hint ? ` ${error.hint}` : '';
    console.error(signal.aborted ? 'Interrupted.' : `${messageOf(error)}${hint}`);
    process.exitCode = 1;
  }
}

export function say(step: string, ...explanation: string[]): void {
  signal.throwIfAborted();
  console.log([`\n${styleText('bold', `== ${step}`)}`, ...explanation].join('\n'));
}

interface Place {
  readonly cwd: string;
  /** Without one, a command finds no cluster at all, and so never the user's own. */
  readonly kubeconfig?: string;
}

interface Program {
  /** Shows a command line, runs it, and fails if it does. */
  run(...args: string[]): Promise<void>;
  /** The same, but its output goes to a file, and is returned. */
  save(target: string, ...args: string[]): Promise<string>;
}

export function program(
  name: string,
  [file, ...leading]: [string, ...string[]],
  place: Place,
): Program {
  const { cwd, kubeconfig = devNull } = place;

  async function execute(args: readonly string[], target?: string): Promise<string> {
    signal.throwIfAborted();
    const line = [name, ...args.map(shellWord), ...(target ? ['>', target] : [])].join(' ');
    console.log(`\n${styleText('cyan', `$ ${line}`)}`);
    const child = spawn(file, [...leading, ...args], {
      cwd,
      stdio: ['inherit', target ? 'pipe' : 'inherit', 'inherit'],
      // The user's kuberc could change what `kubectl apply` does.
      env: { ...process.env, KUBECONFIG: kubeconfig, KUBERC: 'off' },
    });
    const stop = (): void => void child.kill();
    signal.addEventListener('abort', stop);
    const [[code], output] = await Promise.all([
      once(child, 'close'),
      child.stdout ? text(child.stdout) : '',
    ]);
    signal.removeEventListener('abort', stop);
    if (code !== 0) throw new Error(`Stopped, because "${name} ${args[0]}" failed.`);
    if (target) await writeFile(join(cwd, target), output);
    return output;
  }

  return {
    run: async (...args) => void (await execute(args)),
    save: (target, ...args) => execute(args, target),
  };
}

export const netloomIn = (place: Place): Program =>
  program('netloom', [process.execPath, PROGRAM], place);

function shellWord(word: string): string {
  return /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

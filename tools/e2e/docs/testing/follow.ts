// Takes a guide's steps as its reader would, at a terminal, in a folder of its own.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parse } from 'netloom/testing';
import { expect, vi } from 'vitest';
import { cli, type Outcome } from '../../testing/cli.js';
import { command } from '../../testing/command.js';
import { missingFrom } from './excerpts.js';
import { wordsOf, type CommandStep, type FileStep, type Step } from './steps.js';

export interface Desk {
  readonly folder: string;
  readonly kubeconfig: string;
  readonly kubectl: string;
  /** A folder that stands in for the CNI plugins, also for a guide's URL, so that no node downloads them. */
  readonly cniPlugins: string;
}

/** The keys are how commands begin, and each must fit one. */
export interface Script {
  /** Commands that are only parsed, each with the reason. */
  readonly parsed?: Readonly<Record<string, string>>;
  /** Commands that run up to their question, which gets a no, each with the reason. */
  readonly declined?: Readonly<Record<string, string>>;
  /** What happens in the world just before a command. */
  readonly before?: Readonly<Record<string, () => unknown>>;
}

/** Any other command could change this machine, or reach beyond it. */
const SAFE = /^(netloom (?!node )|kubectl |cp )/;

export async function follow(steps: readonly Step[], desk: Desk, script: Script = {}) {
  const { parsed = {}, declined = {}, before = {} } = script;
  const commands = steps.filter((step) => 'line' in step);
  const unused = Object.keys({ ...parsed, ...declined, ...before }).filter(
    (start) => !commands.some(({ line }) => line.startsWith(start)),
  );
  expect(unused, 'These fit no command').toEqual([]);

  for (const step of steps) {
    if ('file' in step) {
      save(step, desk.folder);
      continue;
    }
    const find = <T>(table: Readonly<Record<string, T>>) =>
      Object.entries(table).find(([start]) => step.line.startsWith(start))?.[1];
    await find(before)?.();
    if (find(parsed) || step.line.startsWith('netloom ')) await checkSyntax(step);
    if (find(parsed)) expect(step.output, `${step.place}: output that nothing checks`).toBe('');
    else await check(step, desk, !!find(declined));
  }
}

function save({ place, file, replaces, text }: FileStep, folder: string): void {
  const path = resolve(folder, basename(file));
  if (replaces === undefined) return writeFileSync(path, text);
  const parts = readFileSync(path, 'utf8').split(replaces);
  expect(parts.length - 1, `${place}: places in ${file} that the edit fits`).toBe(1);
  writeFileSync(path, parts.join(text));
}

async function checkSyntax({ place, line }: CommandStep): Promise<void> {
  if (!line.startsWith('netloom ')) return void (await command('bash', '-nc')(line));
  const silent = { write: () => undefined };
  const result = parse(wordsOf(line).argv, { stdout: silent, stderr: silent });
  expect(result, `${place}: ${line}`).toHaveProperty('command');
}

async function check(step: CommandStep, desk: Desk, declines: boolean): Promise<void> {
  const { place, line, exitCode, output } = step;
  if (!SAFE.test(line)) throw new Error(`${place}: name this as only parsed, and say why: ${line}`);
  const { code, stdout, stderr } = line.startsWith('netloom ')
    ? await runNetloom(line, desk, declines ? 'n' : 'y')
    : await runInShell(line, desk);
  const transcript = `${place}: ${line}\n${stdout}${stderr}`;
  if (process.env.NETLOOM_GUIDES_SHOW) console.info(transcript);
  expect(code, transcript).toBe(declines ? 1 : exitCode);
  if (declines) expect(stderr, transcript).toContain('[y/N]');
  expect(missingFrom(stdout, output), transcript).toBeUndefined();
}

async function runNetloom(line: string, desk: Desk, answer: string): Promise<Outcome> {
  const { argv, savesTo } = wordsOf(line.replace(/ --cni-plugins[ =]\S+/, ''));
  if (argv.includes('--setup-nodes')) argv.push('--cni-plugins', desk.cniPlugins);
  const env = { NO_COLOR: '1' };
  vi.stubEnv('KUBECONFIG', desk.kubeconfig);
  const home = process.cwd();
  process.chdir(desk.folder);
  try {
    const outcome = await cli(argv, { env, terminal: !savesTo, answer: () => answer });
    if (savesTo) writeFileSync(basename(savesTo), outcome.stdout);
    return outcome;
  } finally {
    process.chdir(home);
    vi.unstubAllEnvs();
  }
}

function runInShell(line: string, { folder, kubeconfig, kubectl }: Desk): Promise<Outcome> {
  const env = [`HOME=${folder}`, `KUBECONFIG=${kubeconfig}`, `PATH=${process.env.PATH}`];
  const script = `kubectl() { "$0" "$@"; }; cd && ${line}`;
  return command('env', '-i', ...env).attempt('bash', '--norc', '-c', script, kubectl);
}

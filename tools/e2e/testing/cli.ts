import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cp, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { run } from 'netloom/testing';
import { afterAll, inject, vi } from 'vitest';
import { bundleCli } from './bundle.js';

export const ROOT = join(import.meta.dirname, '../../..');

export interface Outcome {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface CliOptions {
  readonly stdin?: string;
  readonly env?: Record<string, string>;
  readonly signal?: AbortSignal;
  /** Makes all three streams terminals. */
  readonly terminal?: boolean;
  /** What the person at the terminal types at each question. Undefined ends the input. */
  readonly answer?: () => string | undefined | Promise<string | undefined>;
}

/** Runs the CLI in this process. */
export async function cli(argv: readonly string[], options: CliOptions = {}): Promise<Outcome> {
  const { terminal: isTTY, answer, env = {}, signal = new AbortController().signal } = options;
  const stdin = Object.assign(new PassThrough(), { isTTY });
  if (!answer) stdin.end(options.stdin);
  const reply = async () => {
    const typed = await answer?.();
    if (typed === undefined) stdin.end();
    else stdin.write(`${typed}\n`);
  };
  let stdout = '';
  let stderr = '';
  const code = await run(argv, {
    stdin,
    stdout: { isTTY, write: (text) => (stdout += text) },
    stderr: {
      isTTY,
      write(text) {
        stderr += text;
        if (text.endsWith('[y/N] ')) void reply();
      },
    },
    env,
    signal,
  });
  return { code, stdout, stderr };
}

export interface Scratch {
  readonly path: string;
  /** Returns the file's path. */
  write(name: string, text: string): string;
}

/** A folder that goes when the test file ends. Call it at the top level. */
export function scratchFolder(): Scratch {
  const path = mkdtempSync(join(tmpdir(), 'netloom-cli-'));
  afterAll(() => rmSync(path, { recursive: true, force: true }));
  return {
    path,
    write(name, text) {
      const file = join(path, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
      return file;
    },
  };
}

/** A small cluster file. The options of Weave start at line 9, column 7. */
export function weaveCluster(...options: string[]): string {
  return `apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: test.example.com
spec:
  nonMasqueradeCIDR: 100.64.0.0/10
  networking:
    weave:
${options.map((option) => `      ${option}\n`).join('')}`;
}

/** Writes a channel of one add-on, both called `name`, and returns its path. */
export function writeChannel(
  scratch: Scratch,
  name: string,
  version: string,
  objects: readonly object[],
): string {
  const manifest = objects.map((object) => JSON.stringify(object)).join('\n---\n');
  scratch.write(`${name}/manifest.yaml`, manifest);
  const addons = [{ name, version, manifest: 'manifest.yaml', selector: { 'k8s-addon': name } }];
  const channel = { kind: 'Addons', metadata: { name }, spec: { addons } };
  return scratch.write(`${name}/channel.yaml`, JSON.stringify(channel));
}

/** Puts the built program into a folder with no `node_modules` above it, and returns its entry. */
export async function buildCli(scratch: Scratch): Promise<string> {
  const built = join(inject('runFolder'), 'program');
  const own = join(scratch.path, 'program');
  // The first file to make the folder builds for all. It tells the others of a failure too.
  const outcome = `${built}.outcome`;
  if (await mkdir(built, { recursive: true })) {
    const failure = await bundleCli(built).then(() => '', String);
    await writeFile(`${outcome}.new`, failure);
    await rename(`${outcome}.new`, outcome);
  }
  await vi.waitUntil(() => existsSync(outcome), { timeout: 240_000, interval: 200 });
  const failure = await readFile(outcome, 'utf8');
  if (failure) throw new Error(failure);
  await cp(built, own, { recursive: true });
  return join(own, 'dist/main.js');
}

export interface Started {
  readonly child: ChildProcessWithoutNullStreams;
  readonly done: Promise<Outcome>;
}

/** Runs a built program as a process of its own. */
export function startCli(entry: string, argv: readonly string[], cwd: string): Started {
  // Extra certificates, which no test needs, would double the time that Node takes to start.
  const env = { ...process.env, KUBECONFIG: devNull, NODE_EXTRA_CA_CERTS: undefined };
  const child = spawn(process.execPath, [entry, ...argv], { cwd, env });
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  return { child, done: once(child, 'close').then(([code]) => ({ code, stdout, stderr })) };
}

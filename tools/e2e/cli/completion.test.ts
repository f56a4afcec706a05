import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, it } from 'vitest';
import { buildCli, cli, scratchFolder } from '../testing/cli.js';

const scratch = scratchFolder();

describe('a request for completions', () => {
  const [FILES, NO_FILES] = [':0', ':4'];

  it.each([
    ['comp', ['completion', NO_FILES]],
    ['node c', ['clean', NO_FILES]],
    ['completion ', ['bash', 'zsh', 'fish', NO_FILES]],
    ['plan --allow-d', ['--allow-downgrade', '--allow-disruption', NO_FILES]],
    ['plan --kubec', ['--kubeconfig', NO_FILES]],
    ['plan -o ', ['text', 'json', 'markdown', NO_FILES]],
    ['render --layout=k', ['kustomize', NO_FILES]],
    ['--context=prod rollb', ['rollback', NO_FILES]],
    ['apply channel --logto', [NO_FILES]],
    ['plan -f ', [FILES]],
    ['status --kubeconfig=', [FILES]],
    ['apply channel ', [FILES]],
    ['new cni x --from ', [FILES]],
    ['migrate --from ', [NO_FILES]],
    ['nonsense --what ', [NO_FILES]],
  ])('answers "%s"', async (line, expected) => {
    const { code, stdout, stderr } = await cli(['complete', '--', ...line.split(' ')]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout.match(/^\S+/gm)).toEqual(expected);
  });
});

describe('completion', () => {
  it.each([
    ['zsh', '#compdef netloom'],
    ['fish', 'complete -c netloom'],
  ])('prints a script for %s', async (shell, line) => {
    expect((await cli(['completion', shell])).stdout).toContain(line);
  });

  it('names the shells that it knows', async () => {
    const { code, stdout, stderr } = await cli(['completion', 'tcsh']);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toContain('bash, zsh, fish');
  });
});

describe('the built program in an interactive bash', () => {
  let entry: string;
  beforeAll(async () => {
    entry = await buildCli(scratch);
  });

  /** Types the lines, and returns the arguments that each would have given to `netloom`. */
  async function type(...lines: string[]): Promise<string[]> {
    const setup = [
      'netloom() { case $1 in complet*) "$NODE" "$ENTRY" "$@" ;; *) echo "ran $*" ;; esac; }',
      'eval "$(netloom completion bash)"',
    ];
    const env = { NODE: process.execPath, ENTRY: entry, HISTFILE: devNull, INPUTRC: devNull };
    const bash = spawn('bash', ['--norc', '-i'], {
      cwd: scratch.path,
      env: { ...env, PATH: process.env.PATH, TERM: 'dumb' },
      stdio: ['pipe', 'pipe', 'ignore'],
      // An interactive shell would otherwise take over the terminal that runs the tests.
      detached: true,
    });
    bash.stdin.end(`${[...setup, ...lines].join('\n')}\n`);
    return (await text(bash.stdout)).match(/(?<=^ran ).*/gm) ?? [];
  }

  it('completes commands, flags, choices and files', async () => {
    scratch.write('my cluster.yaml', '');
    expect(
      await type(
        'netloom --context arn:aws:x ren\t--lay\tk\t',
        'netloom plan --output=m\t-f my\t',
        'netloom plan --context my\t',
      ),
    ).toEqual([
      '--context arn:aws:x render --layout kustomize',
      'plan --output=markdown -f my cluster.yaml',
      'plan --context my',
    ]);
  });

  it('runs no part of an unfinished line', async () => {
    const file = scratch.write('kept.yaml', 'kept');
    const clearLine = '\x15';
    const line = `netloom import > kept.yaml --na\t${clearLine}netloom status`;
    expect(await type(line)).toEqual(['status']);
    expect(readFileSync(file, 'utf8')).toBe('kept');
  });
});

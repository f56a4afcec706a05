// The commands that need no cluster.
import { chmodSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commands, parse, version } from 'netloom/testing';
import { describe, expect, it } from 'vitest';
import { cli, ROOT, scratchFolder, weaveCluster, writeChannel } from '../testing/cli.js';

const scratch = scratchFolder();
const plain = scratch.write('plain.yaml', weaveCluster());
const misspelt = scratch.write('misspelt.yaml', weaveCluster('noMasqLocl: 1', 'mtu: big'));

describe('the command line', () => {
  it('prints the version', async () => {
    expect(await cli(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
  });

  it.each(commands)(
    'has help, examples that parse, and a reference for $usage',
    async (command) => {
      const [name = ''] = command.usage.split(' ');
      const reference = readFileSync(join(ROOT, 'docs/commands.md'), 'utf8');
      expect((await cli([name, '--help'])).stdout).toContain(`Examples:\n  netloom ${name}`);
      expect(reference).toContain(`## ${name}\n`);
      // Hidden flags are upstream's, which are accepted only to be ignored or refused.
      const offered = command.flags().filter(({ hidden }) => !hidden);
      for (const flag of offered) expect(reference).toContain(flag.long);
      for (const example of command.examples) {
        const words = example.replace(/ >.*/, '').matchAll(/"([^"]*)"|\S+/g);
        const argv = [...words].map(([word, quoted]) => quoted ?? word);
        expect(parse(argv, process)).toMatchObject({ command });
      }
    },
  );

  it('does not describe a group of commands as if it were one of them', async () => {
    const { stdout } = await cli(['--help']);
    const grouped = commands.filter(({ usage }) => /^(node|cloud|new) /.test(usage));
    expect(grouped).not.toEqual([]);
    for (const { summary } of grouped) expect(stdout.replace(/\s+/g, ' ')).not.toContain(summary);
  });

  it.each([
    [['aply'], 'Did you mean apply?'],
    [['plan'], '--file'],
    [['validate', '-f', 'a', '-f', 'b'], 'only once'],
    [['plugins', '--context', ''], 'empty'],
    [['apply', '-f', 'a', '--timeout', '30'], 'such as 90s'],
    [['render', '-f', plain, '--layout', 'kustomize'], 'needs --out'],
    [['render', '-f', plain, '-o', 'xml'], 'yaml or json'],
    [['render', '-f', plain, '--only', 'nothing'], 'networking.weave'],
    [['validate', '-f', join(scratch.path, 'absent.yaml')], 'absent.yaml'],
    [['explain', 'weave.noMasqLocl'], 'noMasqLocal'],
  ])('refuses %j in one line', async (argv, words) => {
    const { code, stdout, stderr } = await cli(argv);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr.replace(/^.*warning: .*\n(  .*\n)*/gm, '')).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(words);
  });

  it('fails in JSON even when the command line does not parse', async () => {
    const { code, stdout } = await cli(['plan', '-o', 'json']);
    expect([code, JSON.parse(stdout).error.code]).toEqual([1, 'usage']);
  });

  it('colours on a terminal only, and not under NO_COLOR', async () => {
    const argv = ['validate', '-f', misspelt];
    expect((await cli(argv, { terminal: true })).stderr).toContain('\x1b[31m');
    expect((await cli(argv, { terminal: true, env: { NO_COLOR: '1' } })).stderr).not.toContain(
      '\x1b',
    );
    expect((await cli(argv)).stderr).not.toContain('\x1b');
  });
});

describe('validate', () => {
  it('reports every error with its place', async () => {
    const { code, stdout, stderr } = await cli(['validate', '-f', misspelt]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toContain(`${misspelt}:9:7: error: spec.networking.weave.noMasqLocl`);
    expect(stderr).toContain('  9 |       noMasqLocl: 1\n    |       ^\n');
    expect(stderr).toContain('noMasqLocal');
    expect(stderr).toContain(`${misspelt}:10:`);
  });

  it('gives the same as JSON', async () => {
    const { valid, error, diagnostics } = JSON.parse(
      (await cli(['validate', '-f', misspelt, '-o=json'])).stdout,
    );
    expect([valid, typeof error.code]).toEqual([false, 'string']);
    expect(diagnostics).toContainEqual(
      expect.objectContaining({ severity: 'error', field: 'spec.networking.weave.mtu' }),
    );
  });

  it('reads standard input', async () => {
    const { code, stdout } = await cli(['validate', '-f', '-'], { stdin: weaveCluster() });
    expect(code).toBe(0);
    expect(stdout).toContain('cluster:test.example.com is valid');
  });

  it('finds a patch that matches no object', async () => {
    const patches = '  netloom:\n    patches: [{ target: { kind: Job }, merge: { a: 1 } }]\n';
    const { code, stderr } = await cli(['validate', '-f', '-'], {
      stdin: weaveCluster() + patches,
    });
    expect(code).toBe(1);
    expect(stderr).toContain('Job');
  });

  it('reports every broken manifest of a channel', async () => {
    scratch.write('broken/bad.yaml', 'kind: [');
    const addons = ['bad', 'absent'].map((name) => ({ name, manifest: `${name}.yaml` }));
    const channel = JSON.stringify({ kind: 'Addons', metadata: { name: 'c' }, spec: { addons } });
    const { code, stderr } = await cli(['validate', '-f', scratch.write('broken/c.yaml', channel)]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/bad\.yaml[^]*absent\.yaml/);
  });

  it('keeps control characters in a file from the terminal', async () => {
    const stdin = weaveCluster('"\\e[2J\u202e": 1');
    const { code, stderr } = await cli(['validate', '-f', '-'], { stdin });
    expect(code).toBe(1);
    expect(stderr.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  });
});

describe('render', () => {
  it('prints YAML, or one List', async () => {
    const list = JSON.parse((await cli(['render', '-f', plain, '-o', 'json'])).stdout);
    const yaml = (await cli(['render', '-f', plain])).stdout;
    expect(Object.keys(list)).toEqual(['apiVersion', 'kind', 'items']);
    expect(yaml).toContain('\nkind: DaemonSet\n');
    expect(yaml.split('\n---\n')).toHaveLength(list.items.length);
  });

  it('includes the values of Secrets', async () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' } };
    const file = writeChannel(scratch, 's', '1.0.0', [{ ...secret, stringData: { k: '012345' } }]);
    expect((await cli(['render', '-f', file])).stdout).toContain("k: '012345'");
  });

  it('writes a channel that renders to the same objects', async () => {
    const out = join(scratch.path, 'channel');
    await cli(['render', '-f', plain, '--out', out]);
    const again = await cli(['render', '-f', join(out, 'bootstrap-channel.yaml')]);
    expect(again.code).toBe(0);
    expect(again.stdout).toBe((await cli(['render', '-f', plain])).stdout);
  });

  it.each(['channel', 'kustomize'])('replaces its own %s and no other file', async (layout) => {
    const notes = scratch.write(`own-${layout}/notes.yaml`, 'mine');
    const argv = [
      'render',
      '-f',
      '-',
      '--out',
      join(notes, '..'),
      '--layout',
      layout,
      '-o',
      'json',
    ];
    await cli(argv, { stdin: weaveCluster('connLimit: 161') });
    const { files } = JSON.parse(
      (await cli(argv, { stdin: weaveCluster('connLimit: 162') })).stdout,
    );
    expect(files.map((file: string) => readFileSync(file, 'utf8')).join()).toContain("'162'");
    expect(readFileSync(notes, 'utf8')).toBe('mine');
  });

  it("writes nothing if someone else's file is in the way", async () => {
    const out = join(scratch.path, 'taken');
    const argv = ['render', '-f', plain, '--out', out, '--layout', 'kustomize', '-o', 'json'];
    const index = scratch.write('taken/kustomization.yaml', 'resources: [mine.yaml]');
    const { code, stdout } = await cli(argv);
    expect([code, JSON.parse(stdout).error.code]).toEqual([1, 'out-occupied']);
    expect(readFileSync(index, 'utf8')).toBe('resources: [mine.yaml]');
    expect(readdirSync(out)).toEqual(['kustomization.yaml']);
  });

  async function renderInto(name: string, option: string) {
    const argv = ['render', '-f', '-', '--out', join(scratch.path, name), '-o', 'json'];
    return JSON.parse((await cli(argv, { stdin: weaveCluster(option) })).stdout);
  }

  it.each(['folder', 'file'])('does not follow a link in place of a %s', async (sort) => {
    const [manifest] = (await renderInto(`linked-${sort}`, 'connLimit: 161')).files;
    const [link, outside] = [
      sort === 'file' ? manifest : dirname(manifest),
      join(scratch.path, `outside-${sort}`),
    ];
    renameSync(link, outside);
    symlinkSync(outside, link);
    expect((await renderInto(`linked-${sort}`, 'connLimit: 162')).error.code).toBe('out-occupied');
    expect(readFileSync(manifest, 'utf8')).toContain("'161'");
  });

  it('keeps a private file private', async () => {
    const [manifest] = (await renderInto('private', 'connLimit: 161')).files;
    chmodSync(manifest, 0o600);
    await renderInto('private', 'connLimit: 162');
    expect(statSync(manifest).mode & 0o777).toBe(0o600);
  });
});

describe('plugins, explain and schema', () => {
  it('describe Weave', async () => {
    expect((await cli(['plugins'])).stdout).toMatch(
      /^weave +cni +networking\.weave +@netloom\/cni-weave +\d\S+ +built-in/m,
    );
    expect((await cli(['explain', 'weave'])).stdout).toContain('weave.connLimit');
    const option = JSON.parse((await cli(['explain', 'weave.noMasqLocal', '-o', 'json'])).stdout);
    const text = (await cli(['explain', 'weave.noMasqLocal'])).stdout;
    expect(text.replace(/\s+/g, ' ')).toContain(option.description);
    expect(JSON.stringify(JSON.parse((await cli(['schema'])).stdout))).toContain('"noMasqLocal"');
  });
});

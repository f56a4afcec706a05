// What only the built program, as a process of its own, can show.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { buildCli, scratchFolder, startCli, weaveCluster, writeChannel } from '../testing/cli.js';

const scratch = scratchFolder();
let entry: string;
beforeAll(async () => {
  entry = await buildCli(scratch);
});

const start = (...argv: string[]) => startCli(entry, argv, scratch.path);

it('runs with no installed package', async () => {
  scratch.write('cluster.yaml', weaveCluster());
  const { code, stdout } = await start('render', '-f', 'cluster.yaml').done;
  expect(code).toBe(0);
  expect(stdout).toContain('name: weave-net');
});

describe('a proxy', () => {
  /** Runs the command that is made for a proxy's port, until it has sent its first bytes there. */
  async function greeting(argvFor: (port: number) => string[]): Promise<Buffer | string> {
    const proxy = createServer().listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    const { child, done } = start(...argvFor((proxy.address() as AddressInfo).port));
    onTestFinished(() => {
      child.kill('SIGKILL');
      proxy.close();
      vi.unstubAllEnvs();
    });
    const heard = new Promise<Buffer>((resolve) =>
      proxy.on('connection', (socket) => socket.on('error', () => undefined).on('data', resolve)),
    );
    return Promise.race([heard, done.then(({ stderr }) => stderr)]);
  }

  it('is asked for a tunnel to a download', async () => {
    const sent = await greeting((port) => {
      for (const name of ['https_proxy', 'HTTPS_PROXY'])
        vi.stubEnv(name, `http://127.0.0.1:${port}`);
      return ['render', '-f', 'https://channel.invalid/channel.yaml'];
    });
    expect(sent.toString()).toMatch(/^CONNECT channel\.invalid:443 /);
  });

  it('is spoken to in SOCKS, if the kubeconfig says so', async () => {
    const sent = await greeting((port) => {
      const cluster = { server: 'https://api.invalid', 'proxy-url': `socks5://127.0.0.1:${port}` };
      const kubeconfig = {
        'current-context': 'a',
        contexts: [{ name: 'a', context: { cluster: 'a' } }],
        clusters: [{ name: 'a', cluster }],
      };
      scratch.write('socks.json', JSON.stringify(kubeconfig));
      return ['status', '--kubeconfig', 'socks.json'];
    });
    expect(sent).toEqual(Buffer.from([5, 1, 0]));
  });
});

describe('output to a pipe', () => {
  const objects = Array.from({ length: 40 }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `big-${index}`, namespace: 'default' },
    data: { text: 'x'.repeat(100_000) },
  }));
  const file = writeChannel(scratch, 'big', '1.0.0', objects);

  it('arrives whole at a slow reader', async () => {
    const { child, done } = start('render', '-f', file, '-o', 'json');
    await once(child.stdout, 'data');
    child.stdout.pause();
    await setTimeout(300);
    child.stdout.resume();
    expect(JSON.parse((await done).stdout).items).toHaveLength(objects.length);
  });

  it('ends quietly when the reader goes', async () => {
    const { child, done } = start('render', '-f', file);
    await once(child.stdout, 'data');
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 0, stderr: '' });
  });
});

const plugin = (name: string) => `{
  kind: 'cni', contract: 1, name: '${name}', description: 'A test',
  options: { '~standard': {
    version: 1, vendor: 'test', validate: (value) => ({ value }),
    jsonSchema: { input: () => ({ type: 'object' }), output: () => ({ type: 'object' }) },
  } },
}`;

describe('signals', () => {
  it.each(['SIGINT', 'SIGTERM'] as const)('%s ends a wait with one line', async (signal) => {
    scratch.write('ready.mjs', `console.log('ready'); export default ${plugin('ready')}`);
    const { child, done } = start('validate', '-f', '-', '--plugin', './ready.mjs');
    await once(child.stdout, 'data');
    child.kill(signal);
    const { code, stderr } = await done;
    expect(code).toBe(1);
    expect(stderr).toMatch(/^error: Interrupted\..*\n$/);
  });

  it('a second one ends work that ignores the first', async () => {
    scratch.write(
      'stuck.mjs',
      `console.log('ready'); await new Promise((r) => setTimeout(r, 1e6));`,
    );
    const { child, done } = start('plugins', '--plugin', './stuck.mjs');
    await once(child.stdout, 'data');
    const repeat = setInterval(() => child.kill('SIGINT'), 200);
    expect((await done.finally(() => clearInterval(repeat))).code).toBe(1);
  });
});

describe('--plugin', () => {
  function writePackage(
    folder: string,
    name: string,
    condition: string,
    file: string,
    code: string,
  ) {
    const exports = { '.': { [condition]: `./${file}` } };
    scratch.write(`${folder}/${name}/package.json`, JSON.stringify({ name, exports }));
    scratch.write(`${folder}/${name}/${file}`, code);
  }

  it('fails if a plugin waits for what can never come', async () => {
    scratch.write('never.mjs', 'await new Promise(() => undefined);');
    const { code, stdout, stderr } = await start('plugins', '--plugin', './never.mjs', '-ojson')
      .done;
    expect(code).toBe(1);
    expect(stderr).toMatch(/can never happen.* a plugin/);
    expect(JSON.parse(stdout).error.code).toBe('internal');
  });

  it('loads packages and paths, ESM and CommonJS, by default and named exports', async () => {
    writePackage('node_modules', 'a', 'import', 'i.mjs', `export const a = ${plugin('a')}`);
    writePackage('node_modules', 'b', 'require', 'i.cjs', `module.exports = ${plugin('b')}`);
    writePackage('local', 'c', 'import', 'i.mjs', `export default [${plugin('c')}]`);
    scratch.write('d #1.mjs', `export const d = ${plugin('d')}, other = 1; export default d;`);
    scratch.write('e.cjs', `module.exports = Object.freeze({ e: ${plugin('e')} })`);
    const flags = ['a', 'b', './local/c', './d #1.mjs', 'e.cjs'].flatMap((m) => ['--plugin', m]);
    const { stdout } = await start(...flags.slice(0, 2), 'plugins', '-ojson', ...flags).done;
    const names = JSON.parse(stdout).plugins.map(({ name }: { name: string }) => name);
    expect(names.slice(-5)).toEqual(['a', 'b', 'c', 'd', 'e']);
  });

  it.each([
    ['absent', undefined, 'Cannot find plugin "absent"'],
    ['./throws.mjs', 'throw new Error("boom")', '"./throws.mjs" failed to load: boom'],
    ['./needy.cjs', 'require("not-there")', "Cannot find module 'not-there'"],
    ['./empty.mjs', 'export default {}', '"./empty.mjs" exports no plugin'],
    ['./clash.mjs', `export default [${plugin('twin')}, ${plugin('twin')}]`, 'both claim'],
  ])('refuses %s in one line', async (module, source, words) => {
    if (source) scratch.write(module, source);
    const { code, stderr } = await start('plugins', '--plugin', module).done;
    expect(code).toBe(1);
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(words);
  });
});

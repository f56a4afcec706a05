// Plugins as a third party has them: outside the checkout, against the packed packages alone.
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startControlPlane } from '@netloom/control-plane';
import { connect } from '@netloom/kube';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { installPacked, outsideFolder, shell, tarballs } from '../../release/testing/packed.js';
import { releases } from '../compatibility/testing/releases.js';
import { ROOT } from '../testing/cli.js';
import { VENDOR_MANIFEST } from './testing/generated.js';

const home = outsideFolder();
const manifestOf = (name: string) =>
  JSON.parse(readFileSync(join(home, name, 'package.json'), 'utf8'));
/** The first release's example was Flannel. */
const exampleIn = (folder: string) => (existsSync(join(folder, 'flannel')) ? 'flannel' : 'multus');

beforeAll(async () => {
  await installPacked(join(home, 'tool'), ['netloom']);
  const create = (...args: string[]) =>
    shell(home)(join(home, 'tool/node_modules/.bin/netloom'), 'new', ...args);
  await create('cni', 'my-net');
  await create('cni', 'acme', '--from', VENDOR_MANIFEST);
  await create('addon', 'my-agent');
  await create('cloud', 'my-cloud');
  cpSync(join(ROOT, 'examples/multus'), join(home, 'multus'), {
    recursive: true,
    filter: (path) => !/[\\/](node_modules|dist)$/.test(path),
  });

  for (const { commit, folder } of releases) {
    cpSync(join(folder, exampleIn(folder)), join(home, commit), { recursive: true });
  }

  // The README's command. The scope has no registry, and `netloom` itself is among the tarballs.
  const install = ['install', '--no-save', '--@netloom:registry=none'];
  await shell(join(home, 'my-net'))('npm', ...install, ...Object.values(tarballs()));
  const commits = releases.map(({ commit }) => commit);
  for (const name of ['acme', 'my-agent', 'my-cloud', 'multus', ...commits]) {
    symlinkSync(join(home, 'my-net/node_modules'), join(home, name, 'node_modules'));
  }
});

describe.each([
  { name: 'my-net', addon: 'networking.my-net', daemonSets: ['my-net'] },
  { name: 'acme', addon: 'networking.acme', daemonSets: ['acme-node'] },
  { name: 'multus', addon: 'multus', daemonSets: ['kube-flannel-ds', 'kube-multus-ds'] },
])('$name', ({ name, addon, daemonSets }) => {
  const run = shell(join(home, name));
  const bin = join(home, 'my-net/node_modules/.bin/netloom');

  test('asks for the packages of the install that it shares', () => {
    const needs = (folder: string) =>
      Object.entries(manifestOf(folder))
        .filter(([field]) => /dependencies$/i.test(field))
        .flatMap(([field, ranges]) =>
          // The example keeps the ranges that it was written for, as later releases have to load it.
          Object.entries(ranges as object).map(([one, range]) =>
            one.includes('netloom') ? [field, one] : [field, one, range],
          ),
        );
    expect(needs(name)).toEqual(needs('my-net'));
    expect(manifestOf(name).peerDependencies['@netloom/core']).toMatch(/^\^1\./);
  });

  test('builds, and passes its type check, its tests and the bump check', async () => {
    const [checked] = await Promise.all([
      run('npm', 'run', 'bump', '--', '--check'),
      run('npm', 'run', 'typecheck'),
    ]);
    expect(checked).toContain(`${addon} matches its lock`);
    expect(await run('npm', 'test')).toMatch(/Test Files +2 passed/);
  });

  test('applies its DaemonSet, and then has nothing to do', async () => {
    const plane = await startControlPlane();
    onTestFinished(() => plane.stop());
    const { kubeconfig } = plane;
    const flags = ['-f', 'cluster.yaml', '--kubeconfig', kubeconfig];
    await run(bin, 'apply', '--yes', '--plugin', '.', ...flags);
    await run(bin, 'plan', '--detailed-exitcode', '--plugin', './dist/index.cjs', ...flags);

    const kube = await connect({ kubeconfig });
    onTestFinished(() => kube.close());
    const resource = {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      plural: 'daemonsets',
      namespaced: true,
    };
    const found = await kube.list(resource);
    expect(found.map(({ metadata }) => metadata.name)).toEqual(daemonSets);
  });
});

test('a new add-on passes its type check', async () => {
  const { code, stdout } = await shell(join(home, 'my-agent')).attempt('npm', 'run', 'typecheck');
  expect(code, stdout).toBe(0);
});

test('a new cloud builds, passes its type check and its suite, and is loaded', async () => {
  const run = shell(join(home, 'my-cloud'));
  await Promise.all([run('npm', 'run', 'build'), run('npm', 'run', 'typecheck')]);
  expect(await run('npm', 'test')).toMatch(/Test Files +1 passed/);
  const check = ['cloud', 'check', '--cloud-provider', 'my-cloud', '--plugin', '.'];
  expect(await run.attempt('node_modules/.bin/netloom', ...check)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"endpoint" and "token"'),
  });
});

test.each(releases)('the example of $commit compiles and renders', async ({ commit, folder }) => {
  const run = shell(join(home, commit));
  await Promise.all([run('npm', 'run', 'build'), run('npm', 'run', 'typecheck')]);
  const bin = 'node_modules/.bin/netloom';
  expect(await run(bin, 'bump', '--check')).toContain(`${exampleIn(folder)} matches its lock`);
  expect(await run(bin, 'render', '-f', 'cluster.yaml', '--plugin', '.')).toContain(
    `kube-${exampleIn(folder)}-ds`,
  );
});

test('a project that lists Multus has its help, schema and diagnostics', async () => {
  const project = join(home, 'tool');
  const listing = { ...manifestOf('tool'), netloom: { plugins: ['netloom-addon-multus'] } };
  writeFileSync(join(project, 'package.json'), JSON.stringify(listing));
  symlinkSync(join(home, 'multus'), join(project, 'node_modules/netloom-addon-multus'));
  const cluster = readFileSync(join(home, 'multus/cluster.yaml'), 'utf8');
  writeFileSync(join(project, 'cluster.yaml'), cluster.replace('Isolation', 'Isolaton'));

  const [run, bin] = [shell(project), 'node_modules/.bin/netloom'];
  expect(await run(bin, 'explain', 'multus.namespaceIsolation')).toContain('Limits a pod');
  expect(await run(bin, 'schema')).toContain('"globalNamespaces"');
  expect(await run.attempt(bin, 'validate', '-f', 'cluster.yaml')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /cluster\.yaml:13:9: error: .*Did you mean "namespaceIsolation"/s,
    ),
  });
});

import { expect, it } from 'vitest';
import * as z from 'zod';
import { NETWORKING_LABEL } from '../../base/index.js';
import { buildChannel } from '../../channel/from-cluster/build.js';
import { explainOption } from '../../help/explain.js';
import { buildNodeTasks } from '../../node/build.js';
import { defineAddon } from '../../plugins/define.js';
import { createRegistry } from '../../plugins/registry.js';
import { renderProvider } from '../../render/provider.js';
import { configMap, failureOf, fileOf, meshPlugin } from '../../testing/channels.js';
import { readCluster } from '../read.js';

const beside = (name: string) =>
  defineAddon({
    contract: 1,
    name,
    description: 'Runs beside the CNI',
    options: z.object({ size: z.number().default(1).describe('Its size.') }),
    validate: ({ cni }, { size }) =>
      size > (cni.tunnelOverhead ?? 9)
        ? [{ severity: 'error', code: 'too-large', path: ['size'], message: 'Too large.' }]
        : [],
    nodeBuilders: [
      { name: 'folder', build: () => [{ kind: 'directory', path: `/var/${name}`, mode: 0o755 }] },
    ],
    addons: [
      {
        name: `${name}.example`,
        bumps: [{ revision: 1, note: 'First' }],
        version: () => '1.0.0',
        variants: [{ id: 'any', build: (_, { size }) => [configMap(name, { size: `${size}` })] }],
      },
    ],
  });
const registry = createRegistry([meshPlugin(), beside('left'), beside('right')]);
const HEAD = 'apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {name: a}\nspec:\n';
const MESH = '  networking: {mesh: {}}\n';
const read = (spec: string) => readCluster(fileOf('cluster.yaml', HEAD + spec), registry);

it('builds each add-on that the file names, after the CNI and not as one', async () => {
  const cluster = read(`${MESH}  netloom:\n    addons:\n      Right: {size: 50}\n      left:\n`);
  const entries = buildChannel(cluster, registry).entries.filter(({ role }) => role !== 'cni');
  expect(entries.map(({ name }) => name)).toEqual(['right.example', 'left.example']);
  const [object] = (await entries[0]!.load()).objects();
  expect(object).toMatchObject({ data: { size: '50' } });
  expect(object!.metadata.labels).not.toHaveProperty([NETWORKING_LABEL]);
});

it('installs none for being loaded', () => {
  const { entries } = buildChannel(read(MESH), registry);
  expect(new Set(entries.map(({ role }) => role))).toEqual(new Set(['cni']));
});

it('runs its node builders, even with no CNI', () => {
  const cluster = read('  netloom: {addons: {left: {}}}\n');
  const tasks = buildNodeTasks(cluster, registry, { role: 'node', podCIDRs: [] });
  expect(tasks.map(({ builder }) => builder)).toEqual(['left/folder']);
});

it.each([
  ['  netloom: {addons: {left: {size: 51}}}', 'too-large', 'spec.netloom.addons.left.size'],
  ['  netloom: {addons: {left: {sise: 5}}}', 'unknown-field', 'Did you mean \\"size\\"'],
  ['  netloom: {addons: {lefft: {}}}', 'unknown-provider', 'Did you mean \\"left\\"'],
  ['  netloom: {addons: {multus: {}}}', 'unknown-provider', '--plugin MODULE'],
  ['  netloom: {addons: {mesh: {}}}', 'misplaced-field', 'spec.networking'],
  ['  netloom: {addons: [left]}', 'invalid-value', 'spec.netloom.addons'],
  ['  netloom: {left: {}}', 'misplaced-field', 'spec.netloom.addons.left'],
  ['  left: {}', 'misplaced-field', 'spec.netloom.addons.left'],
  ['  addons: {left: {}}', 'misplaced-field', 'spec.netloom.addons'],
  ['netloom: {addons: {left: {}}}', 'misplaced-field', 'spec.netloom'],
])('refuses %j', async (line, code, words) => {
  const { diagnostics } = await failureOf(() => read(`${MESH}${line}\n`));
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  expect(errors.map((error) => error.code)).toEqual([code]);
  expect(JSON.stringify(errors)).toContain(words);
});

it('renders from settings, and explains its options', () => {
  const settings = { options: { size: 20 }, cni: { tunnelOverhead: 20 } };
  expect(renderProvider(beside('left'), settings)).toMatchObject([{ data: { size: '20' } }]);
  for (const path of ['left.size', 'spec.netloom.addons.left.size']) {
    expect(explainOption(registry, path).description).toBe('Its size.');
  }
});

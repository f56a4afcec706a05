// One migration, killed in every phase. Each test starts where the one before it ended.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from 'vitest';
import { netloomImage } from '../testing/lab/image.js';
import { BUSYBOX } from '../testing/lab/kubernetes.js';
import { PROVIDERS, startCluster, type Cluster } from './testing/cluster.js';
import { startLoad, startService } from './testing/load.js';
import { MINUTES } from './testing/pair.js';

const image = await netloomImage();
const { spec } = PROVIDERS.calico;
const SWITCH = '/etc/cni/net.d/00-netloom-migration.conflist';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster(image, ['weave', 'calico']);
  await startLoad(cluster.lab, cluster.nodes, await startService(cluster.lab));
});
afterAll(() => cluster?.lab.stop());

const daemonSets = () => cluster.lab.kubectl('get', 'daemonsets', '-nkube-system', '-ojson');
const onNode = async (index: number, ...test: string[]) =>
  (await cluster.nodes[index]!.exec.attempt(...test)).code === 0;

async function killOnce(isTime: () => Promise<boolean>, ...flags: string[]): Promise<void> {
  const { kubeconfig, kubectl } = cluster.lab;
  const argv = [
    inject('netloom'),
    `--kubeconfig=${kubeconfig}`,
    ...cluster.flagsFor(spec),
    ...flags,
  ];
  expect(await isTime(), 'the last kill came a phase too late').toBe(false);
  const child = spawn(process.execPath, argv, { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const closed = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  await expect
    .poll(async () => child.exitCode !== null || isTime(), { timeout: 400_000, interval: 200 })
    .toBe(true);
  child.kill('SIGKILL');
  expect(await closed, stderr).toEqual([null, 'SIGKILL']);
  // Stands in for the 30 seconds after which a dead holder's Leases are free.
  await kubectl(
    'delete',
    'leases',
    '-nkube-system',
    '--ignore-not-found',
    'netloom',
    'netloom-migration',
    'netloom-node-setup',
  );
}

it('is killed while it installs, while it drains, and just after a switch', MINUTES, async () => {
  await killOnce(async () => (await daemonSets()).includes('calico-node'));
  await killOnce(async () => (await cluster.cordoned()) === 'n2');
  await killOnce(() => onNode(1, 'test', '-e', SWITCH));
  const { code, stderr, result } = await cluster.migrate(spec, '--max-nodes=1');
  expect(code, stderr).toBe(0);
  expect(result).toMatchObject({ state: 'paused', moved: [{ name: 'n2' }] });
  expect(await cluster.cordoned()).toBe('');
});

it('keeps each node on its network while one joins and two reboot', MINUTES, async () => {
  const { lab, nodes } = cluster;
  await cluster.join('n4');
  for (const node of nodes.slice(1, 3)) {
    await lab.haltNode(node.name);
    await lab.bootNode(node.name);
    await cluster.prepare(node, 'weave');
  }
  for (const [index, node] of nodes.entries()) {
    await expect.poll(() => onNode(index, 'ip', 'link', 'show', 'vxlan.calico')).toBe(true);
    const name = `fresh-${node.name}`;
    const overrides = JSON.stringify({
      spec: { nodeName: node.name, terminationGracePeriodSeconds: 0 },
    });
    await lab.kubectl(
      'run',
      name,
      `--image=${BUSYBOX}`,
      `--overrides=${overrides}`,
      '--',
      'sleep',
      '999',
    );
    await lab.kubectl('wait', `pod/${name}`, '--for=condition=Ready', '--timeout=120s');
  }
  await expect
    .poll(cluster.networks)
    .toEqual({ n1: 'weave', n2: 'calico', n3: 'weave', n4: 'weave' });
  await lab.kubectl('delete', 'pods', '-lrun');
});

it(
  'is killed after it removes the old CNI, while it cleans, and while it settles the new one',
  MINUTES,
  async () => {
    await killOnce(async () => !(await daemonSets()).includes('weave-net'));
    expect(await cluster.migrate(spec, '--abort')).toMatchObject({
      code: 1,
      error: { code: 'migration-under-way' },
    });
    await killOnce(async () => !(await onNode(0, 'ip', 'link', 'show', 'weave')));
    await killOnce(async () => (await daemonSets()).includes('netloom.dev/held'));
    const { code, stderr, result } = await cluster.migrate(spec);
    expect([code, result?.state], stderr).toEqual([0, 'done']);
    await cluster.expectAlone('calico', 'weave');
    expect(await cluster.migrate(spec)).toMatchObject({ code: 0, result: { state: 'unchanged' } });
  },
);

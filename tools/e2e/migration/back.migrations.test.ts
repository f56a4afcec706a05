// Each test starts where the one before it ended, and the load runs through them all.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { netloomImage } from '../testing/lab/image.js';
import { BUSYBOX } from '../testing/lab/kubernetes.js';
import { calicoSpec } from '../testing/lab/stand-ins/calico.js';
import { PROVIDERS, startCluster, type Cluster } from './testing/cluster.js';
import { startLoad, startService } from './testing/load.js';
import { MINUTES } from './testing/pair.js';

const image = await netloomImage();
const { calico, weave } = PROVIDERS;
const ALL_OLD = { n1: 'weave', n2: 'weave', n3: 'weave' };

let cluster: Cluster, tally: Awaited<ReturnType<typeof startLoad>>;
beforeAll(async () => {
  cluster = await startCluster(image, ['weave', 'calico']);
  tally = await startLoad(cluster.lab, cluster.nodes, await startService(cluster.lab));
});
afterAll(() => cluster?.lab.stop());

it(
  'stops at a pod that no controller would make again, and leaves it running',
  MINUTES,
  async () => {
    const { kubectl } = cluster.lab;
    const overrides = JSON.stringify({
      spec: { nodeName: 'n2', terminationGracePeriodSeconds: 0 },
    });
    await kubectl(
      'run',
      'bare',
      `--image=${BUSYBOX}`,
      `--overrides=${overrides}`,
      '--',
      'sleep',
      '9999',
    );
    await kubectl('wait', 'pod/bare', '--for=condition=Ready');
    const { code, stderr, error, warnings } = await cluster.migrate(calico.spec);
    expect([code, error.code], stderr).toEqual([1, 'drain-blocked']);
    expect(warnings).toContainEqual(expect.objectContaining({ code: 'pod-without-controller' }));
    expect(await kubectl('get', 'pod/bare', '-ojsonpath={.status.phase}')).toBe('Running');
    expect([await cluster.networks(), await cluster.cordoned()]).toEqual([ALL_OLD, '']);
  },
);

it('pauses, shows its progress, and holds an apply off', MINUTES, async () => {
  const { code, stderr, result } = await cluster.migrate(
    calico.spec,
    '--max-nodes=2',
    '--allow=pod-without-controller',
  );
  expect(code, stderr).toBe(0);
  expect(result).toMatchObject({ state: 'paused', waiting: ['n1'] });
  expect(await cluster.networks()).toEqual({ n1: 'weave', n2: 'calico', n3: 'calico' });
  expect(await cluster.lab.netloom('status')).toContain('2 of 3 nodes moved to calico');
  const apply = await cluster.lab.netloom.attempt(
    'apply',
    '-f',
    cluster.fileOf(weave.spec),
    '-y',
    '--allow-switch',
  );
  expect([apply.code, apply.stdout]).toEqual([1, expect.stringContaining('is under way')]);
});

it("aborts half way, loses no request, and keeps another's cordon", MINUTES, async () => {
  await cluster.lab.kubectl('cordon', 'n3');
  const before = await tally();
  const { code, stderr, result } = await cluster.migrate(calico.spec, '--abort');
  expect(code, stderr).toBe(0);
  expect(result).toMatchObject({ state: 'aborted', moved: [{ name: 'n2' }, { name: 'n3' }] });
  const { answered, lost } = await tally();
  console.info(`there and back: ${answered} answered, ${lost.length} lost`);
  expect(answered).toBeGreaterThan(before.answered);
  expect(lost).toEqual([]);
  expect(await cluster.cordoned()).toBe('n3');
  await cluster.lab.kubectl('uncordon', 'n3');
  await cluster.expectAlone('weave', 'calico');
});

it(
  'stops at the first node if the new CNI carries no traffic, and puts that node back',
  MINUTES,
  async () => {
    const broken = calicoSpec({ broken: true, podCIDR: calico.spec.podCIDR });
    const { code, stderr, error } = await cluster.migrate(broken);
    expect([code, error.code], stderr).toEqual([1, 'verify-failed']);
    expect(error.message).toMatch(
      /^n2 could not be moved to calico.*n2 is back on weave, and verified/s,
    );
    expect([await cluster.networks(), await cluster.cordoned()]).toEqual([ALL_OLD, '']);
    await cluster.lab.netloom('verify', '--probe-image', BUSYBOX);
  },
);

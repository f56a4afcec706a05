// What `migrate` says and refuses before it runs a pod, and the switch that stays for the rest.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPlan, planRollback } from '@netloom/addons';
import { daemonSet } from '@netloom/addons/testing';
import { createRegistry, type KubeObject } from '@netloom/core';
import { beforeEach, describe, expect, it } from 'vitest';
import { ROOT } from '../testing/cli.js';
import { configMap, named, node, useNetloom, WEAVE, WEAVE_NET } from '../testing/cluster.js';

const { cluster, scratch, netloom, succeed, json, blockersOf, statesOf } = useNetloom();

const NODE_RANGES = '100.96.0.0/11';
const CALICO = { calico: { crds: 'none' } };
const FLANNEL_DAEMON_SET = '/apis/apps/v1/namespaces/kube-flannel/daemonsets/kube-flannel-ds';
const CALICO_NODE = named('apps/v1', 'DaemonSet', 'calico-node');
const KUBE_SYSTEM = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system' } };

let files = 0;
function file(networking: object, podCIDR: string, more = {}): string[] {
  const spec = {
    podCIDR,
    networking,
    netloom: { apiEndpoint: '10.0.0.1', agentImage: 'netloom:1' },
    ...more,
  };
  const text = JSON.stringify({
    apiVersion: 'kops.k8s.io/v1alpha2',
    kind: 'Cluster',
    metadata: { name: 'a' },
    spec,
  });
  return ['-f', scratch.write(`${++files}.json`, text)];
}
const weave = () => file({ weave: {} }, '10.32.0.0/12');
const calico = () => file(CALICO, '10.48.0.0/16');
const install = (flags: string[]) =>
  succeed('apply', ...flags, '-y', '--allow=pod-range-disagrees');

beforeEach(async () => {
  await cluster.send('DELETE', FLANNEL_DAEMON_SET);
  for (const [index, name] of ['a', 'b'].entries()) {
    await cluster.create(node(name, `100.96.${index}.0/24`));
    await setReady(name, 'True');
  }
});

function setReady(name: string, status: string) {
  const patch = { status: { conditions: [{ type: 'Ready', status }] } };
  return cluster.send(
    'PATCH',
    `/api/v1/nodes/${name}/status`,
    patch,
    'application/merge-patch+json',
  );
}

async function runPod(name: string, podIP: string, metadata = {}) {
  const own = named('v1', 'Pod', name);
  const pod = {
    ...own,
    metadata: { ...own.metadata, ...metadata },
    spec: { nodeName: 'a', containers: [{ name, image: name }] },
  };
  await cluster.create(pod);
  await cluster.setStatus(pod, { phase: 'Running', podIP, podIPs: [{ ip: podIP }] });
}

describe('the plan of a migration', () => {
  it('says what moves, what lapses, what cannot be evicted and what to set, and writes nothing', async () => {
    await install(weave());
    await runPod('bare', '10.32.0.5');
    await runPod('static', '10.32.0.6', { annotations: { 'kubernetes.io/config.mirror': '1' } });
    let outcome!: Awaited<ReturnType<typeof netloom>>;
    const writes = await cluster.writesOf(
      async () => (outcome = await netloom(['migrate', ...calico()])),
    );
    expect(writes.filter(({ url }) => !url.includes('accessreviews'))).toEqual([]);
    expect(outcome.stdout).toMatch(
      /From: +weave, on 10.32.0.0\/12.*Tested: .*create DaemonSet kube-system\/calico-node.*NetworkPolicy is unreliable.*kube-proxy: .*10.48.0.0\/16.*2 nodes and 2 pods/s,
    );
    expect(outcome.stdout).not.toContain('leftover');
    expect(outcome.stderr).toMatch(
      /kube-system\/bare.*static pods: kube-system\/static.*Pass --yes/s,
    );
  });

  it("first turns off an old Cilium's cni-exclusive", async () => {
    await install(file({ cilium: {} }, NODE_RANGES));
    expect((await netloom(['migrate', ...calico()])).stdout).toMatch(
      /cni-exclusive.*"true" -> "false".*calico-node/s,
    );
  });

  it('keeps a CNI that will go from leaving the Nodes unschedulable', async () => {
    await install(file({ cilium: {} }, NODE_RANGES));
    expect((await netloom(['migrate', ...calico()])).stdout).toMatch(
      /set-cilium-node-taints.*"true" -> "false"/,
    );
    await succeed('remove', 'networking.cilium.io', '-y', '--allow-disruption');
    await install(calico());
    expect((await netloom(['migrate', ...weave()])).stdout).toMatch(/lifecycle.*-shutdown/s);
    await succeed('remove', 'networking.projectcalico.org', '-y', '--allow-disruption');
  });

  it("takes the Nodes' ranges for a CNI that states none", async () => {
    const kindnet = file({ kindnet: {} }, NODE_RANGES);
    await install(kindnet);
    expect(await json('migrate', ...calico())).toMatchObject({
      from: { podCIDRs: ['100.96.0.0/24', '100.96.1.0/24'] },
      blockers: [],
    });
    expect((await json('migrate', ...kindnet)).result).toMatchObject({ state: 'unchanged' });
  });

  const pool = { cilium: { ipam: 'cluster-pool' } };
  it.each<[object, object, string, string, object?]>([
    [{ flannel: { backend: 'vxlan' } }, { kubenet: {} }, '10.64.0.0/16', 'node-ranges-shared'],
    [{ flannel: { backend: 'vxlan' } }, pool, '10.64.0.0/16', 'port-shared'],
    [{ weave: {} }, CALICO, '100.112.0.0/16', 'ranges-overlap'],
    [{ weave: {} }, { kubenet: {} }, '10.64.0.0/16', 'node-ranges-outside'],
    [{ weave: {} }, { cni: {} }, '10.64.0.0/16', 'cannot-coexist'],
    [
      { weave: {} },
      { kubeRouter: {} },
      '10.64.0.0/16',
      'cannot-coexist',
      { kubeProxy: { enabled: false } },
    ],
    [{ weave: {} }, CALICO, '10.64.0.0/16', 'kube-proxy-needed', { kubeProxy: { enabled: false } }],
    [{ weave: {} }, CALICO, '10.64.0.0/16,fd00:1::/56', 'families-differ'],
  ])('refuses %j beside %j on %s: %s', async (old, next, range, code, more) => {
    await install(file(old, NODE_RANGES));
    expect(await blockersOf('migrate', ...file(next, range, more))).toMatchObject([{ code }]);
  });

  it('refuses Multus, a node that is down, and a range that pods use', async () => {
    await install(weave());
    await cluster.create(daemonSet('meta', { image: 'multus-cni:v4' }));
    await setReady('b', 'Unknown');
    await runPod('early', '10.48.0.9');
    const codes = (await blockersOf('migrate', ...calico(), '--allow-disruption')).map(
      ({ code }) => code,
    );
    expect(codes).toEqual(['ranges-overlap', 'under-multus', 'node-down']);
  });

  it('refuses a new range within one provider, and has nothing to do for the same file', async () => {
    await install(weave());
    expect((await json('migrate', ...file({ weave: {} }, '10.64.0.0/12'))).error.code).toBe(
      'same-provider',
    );
    for (const flags of [[], ['--abort'], ['--from=kubenet']])
      expect(await json('migrate', ...weave(), ...flags)).toMatchObject({
        result: { state: 'unchanged' },
      });
  });

  it('does not guess the old CNI', async () => {
    expect((await json('migrate', ...calico())).error).toMatchObject({
      hint: expect.stringContaining('--from kubenet'),
    });
    expect(await json('migrate', ...calico(), '--from=kubenet')).toMatchObject({
      from: { provider: 'kubenet' },
      blockers: [],
    });
    await cluster.create(daemonSet('weave-net'));
    expect((await json('migrate', ...calico(), '--from=kubenet')).error.hint).toContain(
      'Take it over first',
    );
  });

  it('says how a pair has been run as the manual does', async () => {
    const manual = readFileSync(join(ROOT, 'docs/migrating.md'), 'utf8');
    const rows = [...manual.matchAll(/^\| (\w+) to (\w+) +\| (with .*?) +\|$/gm)];
    expect(rows).toHaveLength(6);
    const tested = async (from: string, to: string) => {
      await cluster.reset();
      await cluster.send('DELETE', FLANNEL_DAEMON_SET);
      const own = { calico: { crds: 'none' }, flannel: { backend: 'vxlan' } }[from] ?? {};
      if (from !== 'kubenet') await install(file({ [from]: own }, NODE_RANGES));
      return (await json('migrate', ...file({ [to]: {} }, NODE_RANGES), `--from=${from}`)).tested;
    };
    for (const [, from, to, how] of rows)
      expect(await tested(from!.toLowerCase(), to!.toLowerCase())).toContain(`this pair ${how}.`);
    expect(await tested('calico', 'weave')).toContain('has not run this pair');
  });
});

// The fixture is what a migration wrote. It must never be regenerated or edited.
describe('a stored migration', () => {
  const stored = readFileSync(join(import.meta.dirname, 'fixtures/format-1.json'), 'utf8');
  const store = (text: string) =>
    cluster.edit(KUBE_SYSTEM, { metadata: { annotations: { 'netloom.dev/migration': text } } });
  beforeEach(async () => {
    await install(weave());
    await store(stored);
    await cluster.edit(node('b'), {
      metadata: { annotations: { 'netloom.dev/migration': 'moved' } },
    });
  });

  it('shows in status, and is resumed or aborted with its own file alone', async () => {
    expect((await json('status')).migration).toEqual({
      from: 'weave',
      to: 'calico',
      phase: 'move',
      moved: ['b'],
      moving: [],
      waiting: ['a'],
    });
    expect(await json('migrate', ...calico())).toMatchObject({ action: 'resume', nodes: ['a'] });
    expect(await json('migrate', ...weave(), '--abort')).toMatchObject({
      action: 'abort',
      nodes: ['b'],
    });
    expect((await json('migrate', ...file(CALICO, '10.49.0.0/16'))).error.code).toBe(
      'migration-under-way',
    );
  });

  it('holds off whatever would change a CNI, and nothing else', async () => {
    const commands = [
      ['apply', ...weave()],
      ['apply', ...calico(), '--allow-switch'],
      ['remove', WEAVE, '--allow-disruption'],
      ['roll', WEAVE],
    ];
    for (const command of commands)
      expect(await blockersOf(...command)).toContainEqual(
        expect.objectContaining({ code: 'migration-under-way' }),
      );
    await succeed(
      'apply',
      'channel',
      scratch.write('other.yaml', JSON.stringify(configMap('other', ''))),
      '-y',
    );
  });

  it.each([
    ['{"format":2}', 'record-too-new'],
    ['', 'record-damaged'],
  ])('is not taken for none if it is %j', async (text, code) => {
    await store(text);
    expect((await json('apply', ...weave(), '-y')).error.code).toBe(code);
  });
});

it('a rollback never ends on a release that ran beside another CNI', async () => {
  await install(weave());
  const adjust = (objects: readonly KubeObject[]) =>
    objects.map((one) => ({
      ...one,
      metadata: { ...one.metadata, annotations: { beside: 'yes' } },
    }));
  const options = { registry: createRegistry([]), migration: { adjust } };
  await applyPlan(cluster.kube, await planRollback(cluster.kube, WEAVE, { ...options, to: 1 }));
  await install(file({ weave: { mtu: 1300 } }, '10.32.0.0/12'));
  expect((await json('rollback', WEAVE, '--to=2')).error.message).toContain('step of a migration');
  expect((await netloom(['rollback', WEAVE])).stdout).toContain('back to release 1');
});

describe('apply --allow-switch', () => {
  const SWITCH = ['-y', '--allow-switch', '--allow=pod-range-disagrees'];
  const READY = {
    desiredNumberScheduled: 2,
    updatedNumberScheduled: 2,
    numberReady: 2,
    numberAvailable: 2,
  };

  it('keeps the old CNI until the new one is ready, and keeps its history for a rollback', async () => {
    await install(weave());
    await runPod('old', '10.32.0.5');
    const { stdout, stderr } = await netloom(['apply', ...calico(), ...SWITCH, '--timeout=1s']);
    expect(stdout).toMatch(
      /node apply.*10-weave.conflist.*restart.*node clean --provider weave.*kube-system\/old/s,
    );
    expect(stderr).toContain(`${WEAVE} was not removed`);
    expect(await cluster.get(WEAVE_NET)).toBeDefined();

    await cluster.setStatus(CALICO_NODE, READY);
    await succeed('apply', ...calico(), ...SWITCH);
    expect([await cluster.get(WEAVE_NET), await statesOf(WEAVE)]).toEqual([
      undefined,
      ['superseded'],
    ]);
    expect(await json('plan', ...calico())).toMatchObject({ changed: false, blockers: [] });
    expect((await json('rollback', 'networking.projectcalico.org', '--to=9')).error.hint).toContain(
      `rollback ${WEAVE} --allow-switch`,
    );

    await Promise.all(['a', 'b'].map((name) => setReady(name, 'False')));
    await succeed('rollback', WEAVE, ...SWITCH);
    expect([await cluster.get(CALICO_NODE), await statesOf(WEAVE)]).toEqual([
      undefined,
      ['superseded', 'deployed'],
    ]);
    expect(await json('plan', ...weave())).toMatchObject({ changed: false });
    await succeed('remove', 'networking.projectcalico.org', '-y');
    expect(await cluster.records()).toHaveLength(2);
  });

  it('does not wait where the two cannot run at once', async () => {
    await install(file({ weave: {} }, NODE_RANGES));
    await succeed('apply', ...file(CALICO, NODE_RANGES), ...SWITCH);
    expect(await cluster.get(WEAVE_NET)).toBeUndefined();
  });
});

it('node clean asks, and removes only the files of the provider that it is given', async () => {
  const paths = [
    'etc/cni/net.d/10-weave.conflist',
    'opt/cni/bin/weave-plugin-2.8.1',
    'opt/cni/bin/portmap',
  ];
  for (const path of paths) scratch.write(`root/${path}`, '');
  const clean = (...flags: string[]) =>
    json('node', 'clean', '--root', join(scratch.path, 'root'), ...flags);
  expect((await clean('--provider=wave')).error.hint).toBe('Did you mean weave?');
  expect(await clean('--provider=calico')).toMatchObject({ changed: false });
  expect((await clean('--provider=weave')).error.code).toBe('approval-needed');
  expect(await clean('--provider=weave', '-y')).toMatchObject({ applied: { changes: 2 } });
  expect(readFileSync(join(scratch.path, 'root', paths[2]!), 'utf8')).toBe('');
});

// Canaries on a real API server, with simulated pods. tools/e2e/verify/apply.lab.test.ts has real ones.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPlan, planRollback } from '@netloom/addons';
import { daemonSet } from '@netloom/addons/testing';
import { createRegistry, NETWORKING_LABEL, type KubeObject } from '@netloom/core';
import { simulateKubelets } from '@netloom/probe/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { cli, ROOT, writeChannel } from '../testing/cli.js';
import { configMap, named, node, useNetloom } from '../testing/cluster.js';
import { documentsOf } from '../testing/yaml.js';
import { simulateDaemonSets } from './testing/daemon-sets.js';

const { cluster, scratch, netloom, succeed, json, statesOf } = useNetloom();

const NODES = ['n1', 'n2', 'n3', 'n4'];
const AGENT = named('apps/v1', 'DaemonSet', 'agent');
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };

let kubelets: ReturnType<typeof simulateKubelets>, pods: ReturnType<typeof simulateDaemonSets>;
beforeEach(async () => {
  kubelets = simulateKubelets(cluster.direct);
  for (const name of NODES) {
    await kubelets.addNode(name, {
      labels: name === 'n1' ? { 'node-role.kubernetes.io/control-plane': '' } : {},
    });
  }
  pods = simulateDaemonSets(cluster, NODES);
  kubelets.behaviour.result = (name, step) =>
    pods.images.get(name) === 'app:broken' && step.startsWith('reach') ? 'timeout' : undefined;
});
afterEach(() => Promise.all([kubelets.stop(), pods.stop()]));

/** Its pods read a ConfigMap that changes with the image. */
function file(image: string, spec = {}): string[] {
  const container = { envFrom: [{ configMapRef: { name: 'settings' } }] };
  const objects = [configMap('settings', image), daemonSet('agent', { image, container, spec })];
  return ['-f', writeChannel(scratch, 'agent', '1.0.0', objects)];
}

async function install(spec = {}): Promise<void> {
  await succeed('apply', ...file('app:1', spec), '-y');
  await expect.poll(async () => (await cluster.get(AGENT)).status.numberAvailable).toBe(4);
  pods.started.length = 0;
}

const apply = (image: string, ...flags: string[]) => json('apply', ...file(image), '-y', ...flags);
const strategy = async () => (await cluster.get(AGENT)).spec.updateStrategy.type;
async function cordoned(): Promise<string[]> {
  const live = await Promise.all(NODES.map((name) => cluster.get(node(name))));
  return NODES.filter((_, index) => live[index].spec.unschedulable);
}

async function runPod(name: string, { controlled = true, spec = {} } = {}) {
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name, uid: '1', controller: controlled },
  ];
  const containers = [{ name: 'main', image: 'web' }];
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'default', labels: { app: name }, ownerReferences },
    spec: { nodeName: 'n2', containers, terminationGracePeriodSeconds: 0, ...spec },
  };
  await cluster.create(pod);
  await cluster.setStatus(pod, {
    phase: 'Running',
    conditions: [{ type: 'Ready', status: 'True' }],
  });
  return pod;
}

describe('apply --canary', () => {
  it('goes in growing batches, workers first, and leaves the DaemonSet as the file has it', async () => {
    await install();
    const { verification } = await apply('app:2', '--canary=1');
    expect(verification).toMatchObject({ ok: true, batches: [['n2'], ['n3', 'n4'], ['n1']] });
    expect(pods.started).toEqual(['n2 app:2', 'n3 app:2', 'n4 app:2', 'n1 app:2']);
    expect(await strategy()).toBe('RollingUpdate');
    expect(await json('plan', ...file('app:2'))).toMatchObject({ changed: false });
  });

  it.each([
    ['broken', {}, '60s'],
    // This one waits its timeout out.
    ['crashing', ON_DELETE, '8s'],
  ])('puts one node back from a %s pod, and restarts no other', async (fault, spec, timeout) => {
    await install(spec);
    const flags = ['-y', '--drain', '--atomic', `--timeout=${timeout}`];
    const { error } = await json('apply', ...file(`app:${fault}`, spec), ...flags);
    expect(error).toMatchObject({
      code: 'rolled-back',
      message: expect.stringContaining('stopped at n2'),
    });
    expect(pods.started).toEqual([`n2 app:${fault}`, 'n2 app:1']);
    expect(await cordoned()).toEqual([]);
    expect((await json('status')).addons).toMatchObject([
      { drift: [], rollouts: [{ state: 'ready' }] },
    ]);
  });

  it('holds the other nodes after a failure, until a fix or a rollback', async () => {
    await install();
    await cluster.edit(node('n3'), { spec: { unschedulable: true } });
    const { error } = await apply('app:broken', '--drain');
    expect(error).toMatchObject({
      code: 'verify-failed',
      hint: expect.stringContaining('rollback agent --to 1'),
    });
    expect([await strategy(), await cordoned(), await statesOf('agent')]).toEqual([
      'OnDelete',
      ['n2', 'n3'],
      ['deployed', 'pending'],
    ]);
    expect((await succeed('plan', ...file('app:broken'))).stdout).toMatch(
      /a canary has stopped.*Uncordons n2,/s,
    );

    // The node that it stopped for is verified again before another is touched.
    expect((await apply('app:broken', '--drain')).error.code).toBe('verify-failed');
    expect(pods.started).toEqual(['n2 app:broken']);

    await succeed('rollback', 'agent', '-y', '--wait');
    expect([await strategy(), await cordoned()]).toEqual(['RollingUpdate', ['n3']]);
  });

  it.each(['--drain', '--wait'])(
    'is finished by an apply with %s after it was cut',
    async (flag) => {
      await install();
      const stop = new AbortController();
      kubelets.behaviour.status = () => void (pods.started.length === 2 && stop.abort());
      await netloom(['apply', ...file('app:2'), '-y', '--drain'], { signal: stop.signal });
      expect([await strategy(), await cordoned()]).toEqual(['OnDelete', ['n3']]);

      kubelets.behaviour.status = undefined;
      expect((await apply('app:2', flag)).error).toBeUndefined();
      expect(pods.started.toSorted()).toEqual(NODES.map((name) => `${name} app:2`));
      expect([await strategy(), await cordoned(), await statesOf('agent')]).toEqual([
        'RollingUpdate',
        [],
        ['superseded', 'deployed'],
      ]);
    },
  );

  it("keeps a cordon that has become someone else's", async () => {
    await install();
    await apply('app:broken', '--drain');
    for (const unschedulable of [null, true])
      await cluster.edit(node('n2'), { spec: { unschedulable } });
    await succeed('remove', 'agent', '-y');
    expect(await cordoned()).toEqual(['n2']);
    expect((await cluster.get(node('n2'))).metadata.labels).toBeUndefined();
  });

  it("leaves a node cordoned that is in the middle of a migration's turn", async () => {
    await install();
    await apply('app:broken', '--drain');
    await cluster.edit(node('n2'), {
      metadata: { annotations: { 'netloom.dev/migration': 'moving' } },
    });
    expect((await apply('app:2', '--drain')).error).toBeUndefined();
    expect(await cordoned()).toEqual(['n2']);
  });

  it('passes over a node that has gone, and says where no packet was sent', async () => {
    await install();
    let gone: Promise<unknown> | undefined;
    kubelets.behaviour.status = ({ node: name }) => {
      if (pods.started.length > 0) gone ??= cluster.delete(node('n1'));
      return name === 'n3' ? { phase: 'Failed', reason: 'OutOfpods' } : undefined;
    };
    const { stdout, stderr } = await netloom([
      'apply',
      ...file('app:2'),
      '-y',
      '--canary=1',
      '-ojson',
    ]);
    const { error, verification } = JSON.parse(stdout);
    await gone;
    expect([error, verification.batches]).toEqual([undefined, [['n2'], ['n3', 'n4']]]);
    expect(stderr).toContain('No probe pod sent a packet from n3,');
  });

  it('stops waiting for a pod on a node that is deleted', async () => {
    await install();
    pods.nodes.delete('n2');
    const applying = apply('app:2', '--canary=1', '--timeout=30s');
    const onIt = '/api/v1/namespaces/kube-system/pods?fieldSelector=spec.nodeName=n2';
    await expect
      .poll(() => cluster.send('GET', onIt), { timeout: 60_000 })
      .toHaveProperty('items', []);
    await cluster.delete(node('n2'));
    expect((await applying).error).toBeUndefined();
    expect(pods.started.toSorted()).toEqual(['n1 app:2', 'n3 app:2', 'n4 app:2']);
  });

  it('refuses what it cannot give to one node first', async () => {
    await install();
    const other = daemonSet('agent', { selector: { app: 'other' } });
    const flags = ['-f', writeChannel(scratch, 'agent', '1.0.0', [other]), '-y', '--canary=1'];
    expect((await json('apply', ...flags, '--allow-recreate')).blockers).toMatchObject([
      { code: 'not-canaried' },
    ]);
    expect((await json('apply', ...flags, '--setup-nodes')).error.code).toBe('usage');
    expect((await netloom(['apply', ...file('app:2'), '--canary=0'])).stderr).toContain('from 1');
  });
});

describe('--drain', () => {
  it('evicts a pod that would lose something only with consent', async () => {
    await install();
    const bare = await runPod('bare', {
      controlled: false,
      spec: { volumes: [{ name: 'data', emptyDir: {} }] },
    });
    const { error } = await apply('app:2', '--drain', '--allow-disruption');
    expect(error).toMatchObject({
      code: 'drain-blocked',
      message: expect.stringContaining('default/bare'),
    });
    expect(error.hint).toContain('--allow pod-without-controller --allow pod-local-data');
    expect([await statesOf('agent'), (await cluster.get(bare)).kind]).toEqual([
      ['deployed'],
      'Pod',
    ]);

    const allowed = await apply(
      'app:2',
      '--drain',
      '--allow=pod-without-controller,pod-local-data',
    );
    expect([allowed.error, allowed.warnings, await cluster.get(bare)]).toEqual([
      undefined,
      [],
      undefined,
    ]);
  });

  it('honours a budget, and gives the node back if it cannot be drained', async () => {
    await install();
    const pod = await runPod('web');
    const budget = {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: { name: 'web', namespace: 'default' },
      spec: {
        minAvailable: 1,
        selector: { matchExpressions: [{ key: 'app', operator: 'In', values: ['web'] }] },
      },
    };
    await cluster.create(budget);
    const allow = (disruptionsAllowed: number, expectedPods: number) =>
      cluster.setStatus(budget, {
        disruptionsAllowed,
        expectedPods,
        currentHealthy: 1,
        desiredHealthy: 1,
      });
    await allow(0, 1);
    expect((await apply('app:2', '--drain')).error.message).toMatch(
      /Nothing was applied.*default\/web/s,
    );

    await allow(0, 2);
    expect((await apply('app:2', '--drain', '--timeout=2s')).error.message).toContain(
      'default/web cannot be evicted',
    );
    expect([pods.started, await cordoned(), (await cluster.get(pod)).kind]).toEqual([
      [],
      [],
      'Pod',
    ]);

    await allow(1, 2);
    expect((await apply('app:2', '--drain')).error).toBeUndefined();
    expect(await cluster.get(pod)).toBeUndefined();
    await cluster.delete(budget);
  });
});

describe('roll', () => {
  it('replaces the old pods of an OnDelete DaemonSet, with the rights that the manual lists', async () => {
    await install(ON_DELETE);
    expect((await succeed('apply', ...file('app:2', ON_DELETE), '-y')).stdout).toContain(
      'netloom roll agent',
    );
    await expect.poll(async () => (await cluster.get(AGENT)).status.observedGeneration).toBe(2);
    const page = readFileSync(join(ROOT, 'docs/rbac.md'), 'utf8');
    for (const [, yaml] of page.matchAll(/```yaml\n(.*?)```/gs)) {
      const objects = documentsOf<ReturnType<typeof named>>(yaml!);
      for (const object of objects.filter(({ kind }) => kind.includes('Role')))
        await cluster.applyAs('admin', object);
    }
    const reader = {
      ...named('rbac.authorization.k8s.io/v1', 'Role', 'settings'),
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list'] }],
    };
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'settings' };
    const subjects = [{ kind: 'ServiceAccount', name: 'netloom-apply', namespace: 'kube-system' }];
    await cluster.create(reader);
    await cluster.create({
      ...named(reader.apiVersion, 'RoleBinding', 'settings'),
      roleRef,
      subjects,
    } as typeof AGENT);
    await cluster.edit(
      {
        apiVersion: reader.apiVersion,
        kind: 'ClusterRoleBinding',
        metadata: { name: 'netloom-verify' },
      },
      { subjects },
    );
    const kubeconfig = await cluster.kubeconfig('apply', {
      as: 'system:serviceaccount:kube-system:netloom-apply',
    });

    const { code, stdout, stderr } = await cli([
      'roll',
      'agent',
      '-y',
      '--canary=2',
      '--drain',
      '--kubeconfig',
      kubeconfig,
    ]);
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/4 of them run an old template.*New pods on n2, n3:/s);
    expect(pods.started.toSorted()).toEqual(NODES.map((name) => `${name} app:2`));
    expect((await succeed('roll', 'agent', '-y')).stdout).toContain('Nothing to do');
  });

  it('goes back to the release before with --atomic', async () => {
    await install(ON_DELETE);
    await succeed('apply', ...file('app:broken', ON_DELETE), '-y');
    await expect.poll(async () => (await cluster.get(AGENT)).status.observedGeneration).toBe(2);
    expect((await json('roll', 'agent', '-y', '--atomic')).error.code).toBe('rolled-back');
    expect(pods.started).toEqual(['n2 app:broken', 'n2 app:1']);
    expect(await statesOf('agent')).toEqual(['superseded', 'failed', 'deployed']);
  });

  it('goes back past a step of a migration', async () => {
    const cni = (image: string) => {
      const agent = daemonSet('agent', { image, spec: ON_DELETE });
      Object.assign(agent.metadata, { labels: { [NETWORKING_LABEL]: '1' } });
      return ['-f', writeChannel(scratch, 'agent', '1.0.0', [agent])];
    };
    await succeed('apply', ...cni('app:1'), '-y');
    await expect.poll(async () => (await cluster.get(AGENT)).status.numberAvailable).toBe(4);
    const adjust = (objects: readonly KubeObject[]) => [...objects, configMap('meanwhile', '1')];
    const step = { registry: createRegistry([]), migration: { adjust }, to: 1 };
    await applyPlan(cluster.kube, await planRollback(cluster.kube, 'agent', step));
    await succeed('apply', ...cni('app:broken'), '-y');
    expect((await json('roll', 'agent', '-y', '--atomic')).error).toMatchObject({
      code: 'rolled-back',
      message: expect.stringContaining('back to release 1'),
    });
  });
});

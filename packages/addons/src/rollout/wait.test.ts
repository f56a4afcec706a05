import { describe, expect, it } from 'vitest';
import { applyPlan, getStatus, type ApplyEvent, type Notice } from '../index.js';
import type { Kube } from '@netloom/kube';
import { useCluster } from '../testing/cluster.js';
import { channel, daemonSet, deployment } from '../testing/objects.js';

const cluster = useCluster();
const app = daemonSet('app');
const source = (image: string, spec = {}) =>
  channel({ objects: [daemonSet('app', { image, spec })] });
const counts = (updated: number, available: number) => ({
  desiredNumberScheduled: 2,
  currentNumberScheduled: 2,
  updatedNumberScheduled: updated,
  numberReady: available,
  numberAvailable: available,
});

async function addPod(name: string, revision: string, status: object, container = {}) {
  const metadata = {
    name,
    namespace: 'kube-system',
    labels: { app: 'app', 'controller-revision-hash': revision },
  };
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { nodeName: `node-${name}`, containers: [{ name: 'main', image: 'app', ...container }] },
  };
  await cluster.create(pod);
  await cluster.setStatus(pod, status);
}

async function addRevision(hash: string, revision: number) {
  const ownerReferences = [
    {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      name: 'app',
      uid: (await cluster.get(app)).metadata.uid,
    },
  ];
  const metadata = {
    name: hash,
    namespace: 'kube-system',
    labels: { app: 'app', 'controller-revision-hash': hash },
    ownerReferences,
  };
  await cluster.create({
    apiVersion: 'apps/v1',
    kind: 'ControllerRevision',
    metadata,
    revision,
    data: {},
  } as never);
}

it('does not take the old pods for the new ones', async () => {
  await cluster.apply(source('app:1'));
  await cluster.setStatus(app, counts(2, 2));
  const stages = [counts(1, 2), counts(2, 1), counts(2, 2)];
  const onEvent = (event: ApplyEvent) => {
    if (event.type === 'rollout' && stages.length > 0) void cluster.setStatus(app, stages.shift()!);
  };
  const { rollouts } = await applyPlan(cluster.kube, await cluster.plan(source('app:2')), {
    wait: true,
    onEvent,
  });
  expect(stages).toEqual([]);
  expect(rollouts).toMatchObject([
    { state: 'ready', summary: '2 of 2 pods run the new template, 2 available' },
  ]);
});

it('says on timeout which pods lag and why, and an unhealthy add-on can still be updated', async () => {
  await cluster.apply(source('app:broken'));
  await Promise.all([
    addRevision('old', 1),
    addRevision('new', 2),
    cluster.setStatus(app, counts(1, 1)),
  ]);
  await addPod('a', 'old', { conditions: [{ type: 'Ready', status: 'True' }] });
  await addPod('b', 'new', {
    containerStatuses: [
      { name: 'main', image: 'app', state: { waiting: { reason: 'ImagePullBackOff' } } },
    ],
  });

  const error = await cluster
    .apply(source('app:broken'), { wait: true, timeoutMs: 100 })
    .catch((error) => error);
  expect(error.code).toBe('rollout-timeout');
  expect(error.message).toContain('a on node-a: runs an old template');
  expect(error.message).toContain('b on node-b: main: ImagePullBackOff');

  await cluster.apply(source('app:fixed'));
  expect((await cluster.get(app)).spec.template.spec.containers[0].image).toBe('app:fixed');
});

describe('a failed wait', () => {
  const backOff = { waiting: { reason: 'CrashLoopBackOff' } };
  const crashed = (message?: string, name = 'main') => ({
    name,
    state: backOff,
    lastState: { terminated: { exitCode: 1, message } },
  });
  const running = { name: 'main', state: { running: {} } };

  /** There is no kubelet here, so `readLog` stands in for one. */
  async function fail(readLog: Kube['readLog'] = cluster.kube.readLog) {
    const warnings: Notice[] = [];
    const error = await applyPlan(
      { ...cluster.kube, readLog },
      await cluster.plan(source('app:1')),
      {
        wait: true,
        timeoutMs: 50,
        onWarning: (warning) => warnings.push(warning),
      },
    ).catch((error) => error);
    expect(error.code).toBe('rollout-timeout');
    return { message: error.message as string, warnings };
  }

  it("quotes a termination message once, without the values of the pod's Secrets", async () => {
    await cluster.create({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'login', namespace: 'kube-system' },
      stringData: { word: 'swordfish' },
    } as never);
    const container = { envFrom: [{ secretRef: { name: 'login' } }] };
    for (const name of ['a', 'b'])
      await addPod(
        name,
        'new',
        { containerStatuses: [crashed('swordfish is wrong\n')] },
        container,
      );
    const { message, warnings } = await fail();
    expect(message.split('\n').slice(2)).toEqual([
      '    a on node-a: main: CrashLoopBackOff',
      '      The last output of main:',
      '      | (hidden) is wrong',
      '    b on node-b: main: CrashLoopBackOff',
    ]);
    expect(warnings).toEqual([]);
  });

  it('quotes the log of the run that crashed, of an init container, and of one that is never ready', async () => {
    await addPod('a', 'new', { containerStatuses: [running] });
    await addPod('b', 'new', { containerStatuses: [crashed()] });
    await addPod('c', 'new', {
      initContainerStatuses: [
        { name: 'done', state: { terminated: { exitCode: 0 } } },
        crashed(undefined, 'install'),
      ],
      containerStatuses: [{ name: 'main', state: { waiting: { reason: 'PodInitializing' } } }],
    });
    await addPod('d', 'new', { containerStatuses: [running] });
    const { message } = await fail(
      async ({ name }, options) =>
        `${name}/${options?.container} ${options?.previous ? 'then' : 'now'}`,
    );
    expect(message.match(/(?<=\| ).*/g)).toEqual(['a/main now', 'b/main then', 'c/install then']);
  });

  it.each([
    [
      '/log',
      403,
      'log-unread',
      'main in the pod kube-system/a was not read: that needs "get" on pods/log',
    ],
    ['/log', 500, 'log-unread', 'injected'],
    ['/pods?', 403, 'pods-unread', '"list" on pods and controllerrevisions in kube-system'],
  ])('warns if %s gives %i', async (path, status, code, text) => {
    await addPod('a', 'new', { containerStatuses: [running] });
    cluster.proxy.fault = ({ url }) => (url.includes(path) ? { status } : undefined);
    expect((await fail()).warnings).toEqual([{ code, message: expect.stringContaining(text) }]);
  });
});

it('reports an OnDelete workload as pending, and does not wait for it', async () => {
  const onDelete = { updateStrategy: { type: 'OnDelete' } };
  await cluster.apply(source('app:1', onDelete));
  const plan = await cluster.plan(source('app:2', onDelete));
  expect(plan.addons[0]!.restarts).toMatchObject([{ pending: true }]);
  expect((await applyPlan(cluster.kube, plan, { wait: true })).rollouts).toMatchObject([
    { state: 'pending' },
  ]);
});

it('stops early once a Deployment has given up', async () => {
  const web = channel({ objects: [deployment('web')] });
  await cluster.apply(web);
  await cluster.setStatus(deployment('web'), {
    conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }],
  });
  await expect(cluster.apply(web, { wait: true })).rejects.toMatchObject({
    code: 'rollout-failed',
  });
});

it.each([
  [counts(2, 2), 'healthy'],
  [counts(1, 1), 'progressing'],
  [counts(2, 1), 'unhealthy'],
])('gives status the health of %o', async (status, health) => {
  const wanted = source('app:1');
  await cluster.apply(wanted);
  await cluster.setStatus(app, status);
  expect((await getStatus(cluster.kube, wanted)).addons).toMatchObject([
    { name: 'demo', state: 'deployed', health, drift: [] },
  ]);
});

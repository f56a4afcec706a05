// `--setup-nodes` against a real API server. The agent is real too, but its nodes are folders.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openSource } from '@netloom/addons';
import { kubenet } from '@netloom/cni-kubenet';
import { createRegistry, valueAt, type KubeObject } from '@netloom/core';
import { setUpNodes } from '@netloom/rollout';
import { standInForKubelets } from '@netloom/rollout/testing';
import { testAuthority } from '@netloom/test-support';
import { version } from 'netloom/testing';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { cli, ROOT } from '../testing/cli.js';
import { named, node, useNetloom, WEAVE_NET } from '../testing/cluster.js';
import { clusterWith, pluginWith } from '../testing/node-plugin.js';
import { documentsOf } from '../testing/yaml.js';

const CONFIG = 'etc/cni/net.d/10-kubenet.conflist';
const JOBS = '/apis/batch/v1/namespaces/kube-system/jobs';
const IMAGE = '--agent-image=example.test/netloom:1';
const PULL_FAILS = {
  containerStatuses: [
    { name: 'agent', state: { waiting: { reason: 'ErrImagePull', message: 'not found' } } },
  ],
};

const { cluster, scratch, netloom, succeed, json } = useNetloom();
for (const name of ['bridge', 'host-local', 'loopback', 'portmap'])
  scratch.write(`plugins/${name}`, name);
let kubelets: ReturnType<typeof standInForKubelets>;
let roots: string;

beforeEach(async () => {
  roots = mkdtempSync(join(scratch.path, 'nodes-'));
  await cluster.create(named('v1', 'ServiceAccount', 'default'));
  kubelets = standInForKubelets(cluster.direct, roots, version);
});
afterEach(async () => {
  await kubelets.stop();
  expect((await cluster.send('GET', JOBS)).items).toEqual([]);
  expect(
    Object.keys(await cluster.contents()).filter((path) =>
      /secrets\/netloom-node-agent/.test(path),
    ),
  ).toEqual([]);
});

async function addNode(
  name: string,
  ranges: string[] = [],
  ready = 'False',
  operatingSystem = 'linux',
) {
  const status = { conditions: [{ type: 'Ready', status: ready }], nodeInfo: { operatingSystem } };
  await cluster.create({ ...node(name, ...ranges), status } as ReturnType<typeof node>);
}

const addNodes = (...names: string[]) =>
  Promise.all(names.map((name, index) => addNode(name, [`100.96.${index}.0/24`])));
const has = (name: string, path = '') => existsSync(join(roots, name, path));
const read = (name: string, path: string) => readFileSync(join(roots, name, path), 'utf8');
const isApply = ({ request }: { request: string }) => 'approved' in JSON.parse(request);
const statesIn = (nodes: { name: string; state: string }[]) =>
  nodes.map(({ name, state }) => `${name} ${state}`).sort();

function flagsFor(provider: string, more = '') {
  const file = scratch.write(`${provider}.yaml`, clusterWith(provider) + more);
  return ['-f', file, '--setup-nodes', `--cni-plugins=${scratch.path}/plugins`];
}

it('plans, groups like nodes, passes over others by name, and applies once asked', async () => {
  await addNodes('n10', 'n2');
  await addNode('windows', ['100.96.8.0/24'], 'True', 'windows');
  await addNode('off', ['100.96.9.0/24'], 'Unknown');
  const flags = [...flagsFor('kubenet'), IMAGE];

  const plan = await netloom(['plan', ...flags, '--detailed-exitcode']);
  expect(plan.code, plan.stderr).toBe(2);
  expect(plan.stdout).toMatch(
    /^Nodes n2 \(100.96.1.0\/24\), n10 \(100.96.0.0\/24\): \d+ changes$/m,
  );
  expect(plan.stdout).toContain('Node setup: 2 nodes to set up; 2 nodes skipped.');
  expect(plan.stdout).not.toContain('Nothing to do');
  expect(plan.stderr).toContain('windows: Passed over, as it runs windows, not Linux.');
  expect(plan.stderr).toContain('off: Passed over, as its kubelet has stopped reporting.');
  expect(await json('apply', ...flags)).toMatchObject({ error: { code: 'approval-needed' } });
  expect((await netloom(['apply', ...flags], { terminal: true, answer: () => 'n' })).code).toBe(1);
  expect([has('n2'), has('n10')]).toEqual([false, false]);

  const { stdout } = await netloom(['apply', ...flags], {
    terminal: true,
    answer: () => 'y',
    env: { NO_COLOR: '1' },
  });
  expect(stdout).toMatch(/^Set up n2, n10: \d+ changes each\.$/m);
  expect(read('n2', CONFIG)).toContain('100.96.1.0/24');
  expect(has('n2', 'etc/containerd')).toBe(false);
  await succeed('plan', ...flags, '--detailed-exitcode');
});

it('asks once for add-ons and nodes, and sets the nodes up first', async () => {
  await addNodes('a');
  const seen: unknown[] = [];
  kubelets.before = async () => void seen.push(await cluster.get(WEAVE_NET));
  let questions = 0;
  const outcome = await netloom(['apply', ...flagsFor('weave'), IMAGE], {
    terminal: true,
    answer: () => (questions++, 'y'),
  });
  expect([outcome.code, questions, seen]).toEqual([0, 1, [undefined, undefined]]);
  expect(outcome.stdout).not.toContain('This apply does not set up nodes');
  expect(has('a', 'opt/cni/bin/portmap')).toBe(true);
  expect(await cluster.get(WEAVE_NET)).toBeDefined();
});

it('the Job ends by itself, owns its Secret, and shows no secret', async () => {
  await addNodes('a');
  const plugin = pluginWith([{ kind: 'file', path: '/private', content: 'hunter2', mode: 0o600 }]);
  const file = scratch.write(
    'fixed.yaml',
    `${clusterWith('fixed')}  assets: { containerProxy: mirror.test }
  egressProxy: { httpProxy: { host: proxy.test, port: 3128 } }
  netloom: { agentImage: example.test/netloom:1, imagePullSecrets: [login] }\n`,
  );
  const flags = [
    '-f',
    file,
    '--setup-nodes',
    '--cni-plugins=https://u:hunter2@mirror.test/a.tgz',
    '--timeout=90s',
  ];
  const outcome = await succeed(
    'apply',
    ...flags,
    '--yes',
    '-ojson',
    `--plugin=${scratch.write('fixed.mjs', plugin)}`,
  );
  expect(read('a', 'private')).toBe('hunter2');

  const { job, secret } = kubelets.runs[1]!;
  expect(job.spec).toMatchObject({
    activeDeadlineSeconds: 90,
    ttlSecondsAfterFinished: 60,
    backoffLimit: 0,
  });
  expect(valueAt(job, 'spec', 'template', 'spec')).toMatchObject({
    automountServiceAccountToken: false,
    imagePullSecrets: [{ name: 'login' }],
    containers: [{ image: 'mirror.test/netloom:1' }],
  });
  expect(secret.metadata.ownerReferences).toMatchObject([{ uid: job.metadata.uid }]);
  expect(atob(String(valueAt(secret, 'data', 'https_proxy')))).toBe('http://proxy.test:3128');
  expect(JSON.stringify([job, outcome])).not.toMatch(/hunter2|proxy\.test/);
});

it("builds the tasks again for a node's own distribution", async () => {
  await addNodes('a', 'b', 'c');
  for (const [name, release] of Object.entries({ a: 12, b: 12, c: 11 })) {
    scratch.write(
      join(roots.slice(scratch.path.length), name, 'etc/os-release'),
      `ID=debian\nVERSION_ID=${release}\n`,
    );
  }
  await succeed(
    'apply',
    ...flagsFor('cilium'),
    IMAGE,
    '--yes',
    '--node-concurrency=1',
    '--allow-disruption',
  );
  expect(['a', 'b', 'c'].map((name) => has(name, 'etc/systemd/networkd.conf.d'))).toEqual([
    true,
    true,
    false,
  ]);
  expect(
    kubelets.runs
      .filter((run) => !isApply(run))
      .map((run) => run.node)
      .join(''),
  ).toBe('aabcc');
});

it("signs here, so that no pod gets the CA's key, and no plan a key at all", async () => {
  await addNodes('a');
  const flags = [
    ...flagsFor(
      'kubeRouter',
      '  kubeProxy: { enabled: false }\n  netloom: { apiEndpoint: api.test }\n',
    ),
    IMAGE,
    '--yes',
  ];
  expect((await netloom(['apply', ...flags])).stderr).toMatch(
    /a: .*needs a new certificate[^]*--ca-key/,
  );
  const ca = await testAuthority();
  // One file with both halves, as some tools write it.
  const file = scratch.write('ca.pem', ca.key + ca.certificate);
  await succeed('apply', ...flags, `--ca-cert=${file}`, `--ca-key=${file}`);
  const { users } = JSON.parse(read('a', 'var/lib/kube-router/kubeconfig'));
  expect(atob(users[0].user['client-certificate-data'])).toContain('BEGIN CERTIFICATE');
  for (const run of kubelets.runs) {
    expect(run.request).not.toContain(ca.key.split('\n')[2]);
    expect(run.request.includes('PRIVATE KEY')).toBe(isApply(run));
  }
});

it("reports one node's failure, sets up the rest, and does not wait in vain", async () => {
  await addNodes('bad', 'good');
  kubelets.before = (run) => (run.node === 'bad' ? PULL_FAILS : undefined);
  const flags = [...flagsFor('weave'), IMAGE, '--yes'];
  expect((await json('apply', ...flags, '--atomic')).error.message).toContain(
    'Nothing was changed',
  );
  expect(has('good')).toBe(false);

  const { error, diagnostics, appliedNodes } = await json('apply', ...flags, '--wait');
  expect(error).toMatchObject({
    code: 'node-setup-failed',
    message: expect.stringContaining('on bad.'),
  });
  expect(diagnostics).toContainEqual(
    expect.objectContaining({
      code: 'agent-image',
      message: expect.stringMatching(/^bad: .*not found/),
    }),
  );
  expect(statesIn(appliedNodes)).toEqual(['bad failed', 'good applied']);
  expect(await cluster.get(WEAVE_NET)).toBeDefined();
});

it('writes no add-on if no agent answers, and warns of an agent of another version', async () => {
  await addNodes('a');
  kubelets.version = '9.9.9';
  expect((await succeed('plan', ...flagsFor('weave'), IMAGE)).stderr).toContain(
    'holds Netloom 9.9.9',
  );
  kubelets.before = () => PULL_FAILS;
  expect((await netloom(['apply', ...flagsFor('weave'), IMAGE, '--yes'])).code).toBe(1);
  expect(await cluster.get(WEAVE_NET)).toBeUndefined();
});

it("sets up a node that gets its range from an add-on, while that add-on's pods are waited for", async () => {
  await addNode('late');
  const cloud =
    '  cloudProvider: openstack\n  netloom: { apiEndpoint: api.test, openstack: { controller: { image: a/b:1.0.0 } } }\n';
  const controller = named('apps/v1', 'DaemonSet', 'netloom-cloud-controller');
  const applying = json('apply', ...flagsFor('kubenet', cloud), IMAGE, '--yes', '--wait');
  await expect.poll(() => cluster.get(controller), { timeout: 60_000 }).toBeDefined();
  await cluster.edit(node('late'), {
    spec: { podCIDR: '100.96.7.0/24', podCIDRs: ['100.96.7.0/24'] },
  });
  await expect.poll(() => has('late', CONFIG), { timeout: 60_000 }).toBe(true);
  const counts = [
    'desiredNumberScheduled',
    'updatedNumberScheduled',
    'numberAvailable',
    'numberReady',
  ];
  await cluster.setStatus(controller, Object.fromEntries(counts.map((name) => [name, 1])));
  const { error, appliedNodes } = await applying;
  expect([error, statesIn(appliedNodes)]).toEqual([undefined, ['late applied']]);
});

it('changes no node if --verify cannot take its first run', async () => {
  await addNodes('a');
  let isRefusing = false;
  cluster.proxy.fault = ({ method, url }) =>
    isRefusing && method === 'GET' && /\/nodes\b/.test(url) ? { status: 403 } : undefined;
  const refuseReads = () => {
    isRefusing = true;
    return 'y';
  };
  const argv = ['apply', ...flagsFor('kubenet'), IMAGE, '--verify'];
  const { stderr } = await netloom(argv, { terminal: true, answer: refuseReads });
  expect([stderr, has('a')]).toEqual([expect.stringMatching(/\[y\/N\][^]*error: .*nodes/), false]);
});

it('verifies before the first node changes, and again after the last one has', async () => {
  await addNodes('early');
  await addNode('late');
  const seen: boolean[][] = [];
  const look = async () => void seen.push(['early', 'late'].map((name) => has(name, CONFIG)));
  const channel = await openSource(flagsFor('kubenet')[1]!, {
    registry: createRegistry([kubenet]),
  });
  await setUpNodes(cluster.kube, channel, {
    image: 'example.test/netloom:1',
    cniPlugins: `${scratch.path}/plugins`,
    verifier: { checkPlan() {}, begin: look, before: look, after: look },
    addons: {
      changed: true,
      async apply({ verifier }) {
        await cluster.edit(node('late'), {
          spec: { podCIDR: '100.96.7.0/24', podCIDRs: ['100.96.7.0/24'] },
        });
        await verifier!.after({ rollouts: [], addons: [] });
      },
    },
  });
  expect(seen).toEqual([
    [false, false],
    [true, true],
  ]);
});

it('refuses an atomic switch before it touches a node', async () => {
  await succeed('apply', '-f', flagsFor('weave')[1]!, '--yes');
  await addNodes('a');
  const flags = [...flagsFor('kubenet'), IMAGE, '--yes', '--allow-switch', '--atomic'];
  expect([(await json('apply', ...flags)).error.code, has('a')]).toEqual(['not-atomic', false]);
});

it('fails for a node that never gets a range', async () => {
  await addNode('a');
  const { appliedNodes } = await json(
    'apply',
    ...flagsFor('kubenet'),
    IMAGE,
    '--yes',
    '--timeout=1s',
  );
  expect(appliedNodes).toMatchObject([{ state: 'failed', error: { code: 'node-has-no-range' } }]);
});

it('asks again if a node has changed since its plan, and makes no change unasked', async () => {
  await addNodes('a');
  const flags = [...flagsFor('kubenet'), IMAGE];
  await succeed('apply', ...flags, '--yes');
  rmSync(join(roots, 'a', CONFIG));
  const answers = [() => (rmSync(join(roots, 'a/opt/cni/bin/bridge')), 'y'), () => 'n'];
  const { stderr } = await netloom(['apply', ...flags], {
    terminal: true,
    answer: () => answers.shift()!(),
  });
  expect([answers.length, has('a', CONFIG)]).toEqual([0, false]);
  expect(stderr).toContain('These nodes were not changed');
});

it('two runs at once both succeed, each with few pods at a time', async () => {
  await addNodes('a', 'b', 'c', 'd', 'e');
  const live = { plans: 0, applies: 0 };
  kubelets.before = async (run) => {
    const key = isApply(run) ? 'applies' : 'plans';
    live[key] = Math.max(live[key], (await cluster.send('GET', JOBS)).items.length);
    return undefined;
  };
  const flags = [...flagsFor('kubenet'), IMAGE, '--yes', '--node-concurrency=2'];
  await Promise.all([succeed('apply', ...flags), succeed('apply', ...flags)]);
  expect(Math.max(live.plans, live.applies)).toBeLessThanOrEqual(4);
  expect(['a', 'b', 'c', 'd', 'e'].filter((name) => !has(name, CONFIG))).toEqual([]);
});

it('an interruption, and a create whose reply is lost, leave no Job', async () => {
  await addNodes('a', 'b');
  const lost = new Set<string>();
  cluster.proxy.fault = ({ method, url }) =>
    method === 'POST' && /jobs|secrets/.test(url) && !lost.has(url) && lost.add(url)
      ? 'after'
      : undefined;
  await succeed('plan', ...flagsFor('kubenet'), IMAGE);
  const interrupt = new AbortController();
  kubelets.before = () => (interrupt.abort(), { phase: 'Running' });
  const { stderr } = await netloom(['apply', ...flagsFor('kubenet'), IMAGE, '--yes'], {
    signal: interrupt.signal,
  });
  expect([lost.size, stderr]).toEqual([2, expect.stringContaining('Interrupted.')]);
});

it("the manual's role is enough", async () => {
  await addNodes('a');
  const page = readFileSync(join(ROOT, 'docs/rbac.md'), 'utf8');
  const discovery = await cluster.kube.discover();
  for (const heading of ['Reading', 'Planning', 'Applying', 'Setting up nodes']) {
    const yaml = page.split(`\n## ${heading}\n`)[1]!.split('```yaml')[1]!.split('```')[0]!;
    for (const object of documentsOf<KubeObject>(yaml)) {
      await cluster.kube.apply(
        { ...object.metadata, resource: discovery.find(object.apiVersion, object.kind)! },
        object,
      );
    }
  }
  const path = '/api/v1/namespaces/kube-system/serviceaccounts/netloom-apply/token';
  const kubeconfig = await cluster.kubeconfig('apply', {
    token: (await cluster.send('POST', path, { spec: {} })).status.token,
  });
  const apply = () =>
    cli(['apply', ...flagsFor('weave'), IMAGE, '--yes', '--kubeconfig', kubeconfig]);
  // The authoriser learns of rules by a watch.
  await expect.poll(apply, { timeout: 30_000 }).toMatchObject({ code: 0 });
  expect(has('a', 'opt/cni/bin/portmap')).toBe(true);
});

it.each([
  [['plan', IMAGE], '--agent-image has no effect without --setup-nodes'],
  [['plan', '--setup-nodes'], 'Pass --agent-image, or set spec.netloom.agentImage'],
  [['plan', '--setup-nodes', '--agent-image=https://u:p@a.test/b'], 'is not valid'],
  [
    ['plan', '--setup-nodes', IMAGE, '--cni-plugins=./plugins'],
    'an absolute path that exists on the nodes',
  ],
  [['apply', '--setup-nodes', IMAGE, '--only=a'], '--only cannot narrow it'],
  [['apply', 'channel', '--setup-nodes'], 'A channel has no node settings'],
])('refuses %j', async (argv, message) => {
  const { code, stderr } = await netloom([...argv, '-f', flagsFor('kubenet')[1]!]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

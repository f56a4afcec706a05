import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { checkSavedPlan, planAddons, readSavedPlan, savePlan, type SavedPlan } from '../index.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, daemonSet, secret } from '../testing/objects.js';

const cluster = useCluster();

const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'door', namespace: 'kube-system' },
  spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
};
const agent = (token = 'swordfish') =>
  daemonSet('agent', { container: { env: [{ name: 'API_TOKEN', value: token }] } });
const objectsOf = ({ password = 'hunter2', token = 'swordfish', mtu = '1400' } = {}) => [
  secret('login', { password }),
  configMap('config', { mtu }),
  agent(token),
  service,
];
const source = (values = {}, more: object[] = []) =>
  channel({ objects: [...objectsOf(values), ...more], needsPKI: true });
const plugins = { demo: '1.0.0' };

async function save(): Promise<SavedPlan> {
  const text = JSON.stringify(await savePlan(await cluster.plan(source()), { plugins }));
  return readSavedPlan({ name: 'plan.json', bytes: Buffer.from(text) });
}

/** The lines of the refusal that say what has moved. */
async function moved(saved: SavedPlan, next = source(), options = { plugins }) {
  return checkSavedPlan(await cluster.plan(next), saved, options).then(
    () => [],
    (error: Error) => error.message.split('\n').slice(1),
  );
}

async function adopted() {
  for (const object of objectsOf({ mtu: '1', password: 'older' }))
    await cluster.create(object, 'kubectl-create');
}
const installed = () => cluster.apply(source({ mtu: '1', password: 'older' }, [configMap('old')]));

describe.each([
  ['a first install', async () => {}],
  ['an adoption', adopted],
  ['an update', installed],
])('the saved plan of %s', (_, prepare) => {
  it('holds, and names each input that moves, even if only a secret value does', async () => {
    await prepare();
    const saved = await save();
    expect(await moved(saved)).toEqual([]);
    expect(await moved(saved, source({ password: 'new', token: 'new' }))).toEqual([
      'Inputs: a secret value in Secret kube-system/login has changed.',
      'Inputs: a secret value in DaemonSet kube-system/agent has changed.',
    ]);
    const next = source({ mtu: '9000' }, [configMap('extra')]);
    expect(await moved(saved, next, { plugins: { demo: '1.1.0' } })).toEqual([
      'Plugins: demo was 1.0.0, and is now 1.1.0.',
      'Inputs: the file and its plugins now render ConfigMap kube-system/config differently.',
      'Inputs: ConfigMap kube-system/extra is new.',
    ]);
  });

  it('holds no secret, no plain hash of one, and no part of a key', async () => {
    await prepare();
    const text = JSON.stringify(await save());
    const secrets = ['hunter2', 'swordfish', 'older'].flatMap((one) => [one, btoa(one)]);
    const hashes = secrets.map((one) =>
      createHash('sha256').update(one).digest('hex').slice(0, 16),
    );
    const { items } = await cluster.send('GET', '/api/v1/namespaces');
    const uids = [...items, ...(await cluster.records())].map(({ metadata }) => metadata.uid);
    expect([...secrets, ...hashes, ...uids].filter((one) => text.includes(one))).toEqual([]);
  });
});

it.each([
  ['an adoption', adopted],
  ['an update', installed],
  ['no change', () => cluster.apply(source())],
])('outlasts changes to status, and names each object that moves: %s', async (_, prepare) => {
  await prepare();
  const saved = await save();
  await cluster.setStatus(agent(), { numberReady: 3 });
  await cluster.send(
    'PATCH',
    '/api/v1/namespaces/kube-system/services/door/status',
    { status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } },
    'application/merge-patch+json',
  );
  expect(await moved(saved)).toEqual([]);

  await cluster.edit(secret('login'), { stringData: { password: 'edited' } });
  await cluster.delete(configMap('config'));
  await cluster.edit(agent(), agent('edited'));
  expect(await moved(saved)).toEqual([
    'Cluster: Secret kube-system/login has changed.',
    'Cluster: ConfigMap kube-system/config is gone.',
    'Cluster: DaemonSet kube-system/agent has changed.',
  ]);
});

it('names an object that has appeared, and one to delete that has changed', async () => {
  const first = await save();
  await cluster.create(configMap('config'), 'kubectl-create');
  expect(await moved(first)).toEqual(['Cluster: ConfigMap kube-system/config has appeared.']);
  await installed();
  const second = await save();
  await cluster.edit(configMap('old'), { data: { precious: 'yes' } });
  expect(await moved(second)).toEqual(['Cluster: ConfigMap kube-system/old has changed.']);
});

it('is bound to its cluster', async () => {
  const { cluster: ours } = await save();
  // Another cluster's Namespaces have other UIDs.
  const kube = Object.create(cluster.kube) as typeof cluster.kube;
  kube.list = async (...args) =>
    (await cluster.kube.list(...args)).map((object) =>
      args[0].kind === 'Namespace'
        ? { ...object, metadata: { ...object.metadata, uid: `other-${object.metadata.uid}` } }
        : object,
    );
  const theirs = await savePlan(await planAddons(kube, source()), { plugins });
  expect(theirs.cluster).not.toBe(ours);
  await expect(
    checkSavedPlan(await cluster.plan(source()), theirs, { plugins }),
  ).rejects.toMatchObject({ code: 'saved-plan-other-cluster' });
});

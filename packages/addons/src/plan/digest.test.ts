import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { applyPlan, type Plan } from '../index.js';
import { asExecutable, withOperations } from '../model/operations.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, daemonSet, reading, secret } from '../testing/objects.js';

const cluster = useCluster();

const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'door', namespace: 'kube-system' },
  spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
};
const source = ({
  password = 'hunter2',
  key = 'password',
  token = 'swordfish',
  mtu = '1400',
  more = [] as object[],
  entry = {},
} = {}) =>
  channel({
    objects: [
      secret('login', { [key]: password }),
      configMap('config', { mtu }),
      reading('app', 'config'),
      daemonSet('agent', { container: { env: [{ name: 'API_TOKEN', value: token }] } }),
      service,
      ...more,
    ],
    ...entry,
  });
const digestOf = async (...args: Parameters<typeof source>) =>
  (await cluster.plan(source(...args))).digest;
const installOther = () => cluster.apply(channel({ name: 'other', objects: [] }, 'other'));

describe.each([
  ['an install in an empty cluster', async () => {}],
  ['an adoption', () => cluster.create(secret('login', { password: 'older' }), 'kubectl')],
  ['an update', () => cluster.apply(source({ mtu: '1', password: 'older' }))],
])('the digest of %s', (_, prepare) => {
  it('is the same in every run, and differs with each operation', async () => {
    await prepare();
    const digest = await digestOf();
    expect(digest).toMatch(/^[0-9a-f]{64}$/);
    expect(await digestOf()).toBe(digest);
    const others = await Promise.all([
      digestOf({ mtu: '1500' }),
      digestOf({ key: 'renamed' }),
      digestOf({ more: [configMap('extra')] }),
      digestOf({ entry: { version: '2.0.0' } }),
      digestOf({ entry: { needsPKI: true } }),
    ]);
    expect(new Set([digest, ...others]).size).toBe(6);
  });

  it('is printed with no secret, and no plain hash of what holds one', async () => {
    await prepare();
    const plan = await cluster.plan(source());
    const operations = asExecutable(plan).operations();
    const { release } = operations.addons[0]!;
    const secrets = ['hunter2', 'swordfish', 'older'].flatMap((text) => [text, btoa(text)]);
    const hashes = [...secrets, JSON.stringify(operations)].map((text) =>
      createHash('sha256').update(text).digest('hex'),
    );
    const printed = [
      JSON.stringify(plan),
      inspect({ ...plan }, { depth: null }),
      inspect(plan, { depth: null, showHidden: true, getters: true }),
    ].join();
    const forbidden = [
      ...secrets,
      ...hashes,
      release.spec.digest,
      ...release.inventory.map(({ digest }) => digest),
      ...operations.records.map(({ uid }) => uid!),
    ];
    expect(forbidden.filter((text) => printed.includes(text))).toEqual([]);
  });
});

describe('the digest', () => {
  it('ignores changes to status', async () => {
    await cluster.apply(source());
    const before = [await digestOf(), await digestOf({ mtu: '1500' })];
    await cluster.setStatus(daemonSet('app'), { numberReady: 3 });
    await cluster.send(
      'PATCH',
      '/api/v1/namespaces/kube-system/services/door/status',
      { status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } },
      'application/merge-patch+json',
    );
    expect([await digestOf(), await digestOf({ mtu: '1500' })]).toEqual(before);
  });

  it('differs when the object to delete is another of the same name', async () => {
    const old = configMap('old', {}, { labels: { 'netloom.dev/addon': 'demo' } });
    await cluster.apply(source({ more: [old] }));
    const before = await digestOf();
    await cluster.delete(old);
    const whileAbsent = await digestOf();
    await cluster.create(old);
    expect(new Set([before, whileAbsent, await digestOf()]).size).toBe(3);
  });

  it('does not depend on secret values while the cluster has no record to key it', async () => {
    expect(await digestOf({ password: 'guess', token: 'guess' })).toBe(await digestOf());
    await cluster.create(secret('login', { password: 'older' }), 'kubectl');
    const adopting = await digestOf();
    await cluster.edit(secret('login'), { stringData: { password: 'guess' } }, 'kubectl');
    expect(await digestOf()).toBe(adopting);
  });

  it('follows secret values once any add-on has a record', async () => {
    await installOther();
    const digests = [
      await digestOf(),
      await digestOf({ password: 'new' }),
      await digestOf({ token: 'new' }),
    ];
    expect(new Set(digests).size).toBe(3);
  });
});

describe("a plan's operations", () => {
  it('are plain data, and can be applied after a trip through JSON', async () => {
    await cluster.apply(source({ more: [configMap('old')] }));
    const next = source({ password: 'new', entry: { needsPKI: true } });
    const plan = asExecutable(await cluster.plan(next));
    const restored = JSON.parse(JSON.stringify(plan.operations()));
    expect(restored).toEqual(plan.operations());
    await applyPlan(
      cluster.kube,
      withOperations({ ...plan }, restored, plan.registry, plan.basis()),
    );
    expect(await cluster.get(configMap('old'))).toBeUndefined();
    expect(await cluster.get(secret('demo-ca'))).toHaveProperty(['data', 'tls.key']);
    expect(await cluster.plan(next)).toMatchObject({ changed: false });
  });

  it('go with a view of the plan, and not with a copy that could drop its blockers', async () => {
    const plan = await cluster.plan(source());
    const literal: Plan = {
      source: 'channel:test',
      kubernetesVersion: '1.34.0',
      changed: true,
      addons: [],
      defaults: [],
      warnings: [],
      blockers: [],
    };
    for (const copy of [{ ...plan }, literal])
      await expect(applyPlan(cluster.kube, copy)).rejects.toMatchObject({ code: 'plan-copied' });
    await applyPlan(cluster.kube, Object.create(new Proxy(Object.freeze(plan), {})));
    expect(await cluster.get(secret('login'))).toBeDefined();
  });
});

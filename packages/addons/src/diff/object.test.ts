import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { applyPlan } from '../index.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, custom, daemonSet, deployment, secret } from '../testing/objects.js';

const cluster = useCluster();
const config = configMap(
  'config',
  { a: '1' },
  { labels: { tier: 'net' }, annotations: { note: 'x' } },
);
const app = daemonSet('app', {
  container: { resources: { requests: { cpu: 0.5 } } },
  pod: { hostPID: false },
});
const annotated = { ...app, metadata: { ...app.metadata, annotations: { note: 'x' } } };
const source = channel({
  objects: [config, annotated, deployment('web'), secret('token', { key: 'value' })],
});

describe('planning', () => {
  it('writes nothing, whether it would install, change or prune', async () => {
    expect(await cluster.writesOf(() => cluster.plan(source))).toEqual([]);
    await cluster.apply(source);
    const before = await cluster.contents();
    const next = channel({ objects: [configMap('config', { a: '2' }), configMap('new')] });
    expect(await cluster.writesOf(() => cluster.plan(next))).toEqual([]);
    expect(await cluster.contents()).toEqual(before);
  });

  it('refuses a copy of a plan', async () => {
    const copy = structuredClone(await cluster.plan(source));
    await expect(applyPlan(cluster.kube, copy)).rejects.toMatchObject({ code: 'plan-copied' });
  });
});

describe('a run with nothing to do', () => {
  it('writes nothing and sends no object, even after status changes', async () => {
    await cluster.apply(source);
    await cluster.setStatus(app, { desiredNumberScheduled: 3, numberReady: 0 });
    const requests = await cluster.requestsOf(async () =>
      expect((await cluster.apply(source)).changed).toBe(false),
    );
    expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
  });

  it('makes as many requests for a hundred objects as for one', async () => {
    const requestsFor = async (length: number) => {
      const many = channel({
        objects: Array.from({ length }, (_, index) => configMap(`c${index}`)),
      });
      await cluster.apply(many);
      return (await cluster.requestsOf(() => cluster.apply(many))).length;
    };
    expect(await requestsFor(1)).toBe(await requestsFor(100));
  });

  it("is not disturbed by another manager's fields", async () => {
    await cluster.apply(source);
    await cluster.edit(config, { data: { extra: 'theirs' }, metadata: { labels: { team: 'a' } } });
    expect(await cluster.writesOf(() => cluster.apply(source))).toEqual([]);
  });
});

describe('drift', () => {
  const container = (fields: object) => ({
    spec: { template: { spec: { containers: [{ name: 'main', ...fields }] } } },
  });
  it.each([
    ['a changed value', config, { data: { a: '2' } }, 'data.a'],
    ['a removed key', config, { data: null }, 'data.a'],
    [
      'a changed label',
      config,
      { metadata: { labels: { tier: 'other' } } },
      'metadata.labels.tier',
    ],
    [
      'our own label, removed',
      app,
      { metadata: { labels: null } },
      'metadata.labels["netloom.dev/addon"]',
    ],
    [
      'an annotation, which moves no generation',
      app,
      { metadata: { annotations: { note: 'y' } } },
      'metadata.annotations.note',
    ],
    ['an image', app, container({ image: 'other:1' }), 'spec.template.spec.containers[main].image'],
  ])('is found and repaired: %s', async (_, object, patch, path) => {
    await cluster.apply(source);
    await cluster.edit(object, patch);
    const { addons } = await cluster.apply(source);
    expect(addons).toMatchObject([{ action: 'repair', changes: [{ fields: [{ path }] }] }]);
    expect((await cluster.plan(source)).changed).toBe(false);
    // A restart can go wrong, so the edited state and the repair are both stored.
    expect(await cluster.records()).toHaveLength(path.startsWith('spec.template') ? 3 : 1);
  });

  it('includes a deleted object', async () => {
    await cluster.apply(source);
    await cluster.delete(app);
    const { addons } = await cluster.apply(source);
    expect(addons).toMatchObject([
      { action: 'repair', changes: [{ action: 'create', reason: 'it was deleted' }] },
    ]);
    expect(await cluster.get(app)).toBeDefined();
  });

  it('includes an object that is being deleted', async () => {
    await cluster.apply(source);
    await cluster.edit(config, { metadata: { finalizers: ['example.com/hold'] } });
    await cluster.delete(config);
    await expect(cluster.apply(source, { timeoutMs: 100 })).rejects.toMatchObject({
      code: 'deletion-stuck',
    });
    await cluster.edit(config, { metadata: { finalizers: null } });
    await cluster.apply(source);
    expect((await cluster.get(config)).metadata.deletionTimestamp).toBeUndefined();
  });
});

describe('a create-only object', () => {
  const seed = (value: string) =>
    configMap('seed', { value }, { annotations: { 'netloom.dev/create-only': 'true' } });

  it('is made if absent, and never applied over what is there', async () => {
    await cluster.apply(channel({ objects: [seed('first')] }));
    await cluster.edit(seed(''), { data: { value: 'theirs' } });
    await cluster.apply(channel({ objects: [seed('second')] }));
    expect((await cluster.get(seed(''))).data).toEqual({ value: 'theirs' });
  });

  it('is not pruned if someone else made it', async () => {
    await cluster.create(configMap('seed'));
    await cluster.apply(channel({ objects: [seed('first')] }));
    await cluster.apply(channel({ objects: [configMap('next')] }));
    expect((await cluster.get(seed(''))).data).toEqual({ key: 'value' });
  });

  it('becomes wholly ours once it is no longer create-only', async () => {
    await cluster.apply(channel({ objects: [seed('first')] }));
    await cluster.apply(channel({ objects: [configMap('seed', { other: '1' })] }));
    expect((await cluster.get(seed(''))).data).toEqual({ other: '1' });
  });
});

describe('an object that cannot be applied', () => {
  it.each([
    ['an invalid value', daemonSet('app', { image: '' }), 'object-refused'],
    ['an invalid new object', configMap('Not_A_Name'), 'object-refused'],
    ['an unknown field', daemonSet('app', { container: { imag: 'x' } }), 'object-refused'],
    ['an unknown kind', custom('Nothing', 'x'), 'kind-not-served'],
    ['a missing Namespace', configMap('lost', {}, { namespace: 'nowhere' }), 'namespace-missing'],
    ['an object given twice', undefined, 'object-clash'],
  ])('stops the whole apply before the first write: %s', async (_, bad, code) => {
    await cluster.apply(source);
    const before = await cluster.contents();
    const next = channel([
      { name: 'other', objects: [configMap('fine')] },
      { objects: [configMap('config', { a: '2' }), bad ?? configMap('fine')] },
    ]);
    expect((await cluster.plan(next)).blockers).toEqual([
      { code, addon: 'demo', message: expect.any(String) },
    ]);
    await expect(cluster.apply(next, { allow: ['recreate', 'disruption'] })).rejects.toMatchObject({
      code: 'plan-blocked',
    });
    expect(await cluster.contents()).toEqual(before);
  });
});

describe('secret values', () => {
  const manifest = (field: string, value: string) =>
    `{apiVersion: v1, kind: Secret, metadata: {name: password, namespace: kube-system}, ${field}: {password: ${value}}}`;
  const expectHidden = (output: unknown, ...values: string[]) => {
    const text = inspect(output, { depth: null, showHidden: true });
    for (const value of values) expect(text).not.toMatch(new RegExp(`${value}|${btoa(value)}`));
  };

  it('arrive exactly, and appear in no plan or annotation', async () => {
    const first = await cluster.apply(channel({ objects: manifest('stringData', '012345') }));
    expect(atob((await cluster.get(secret('password'))).data.password)).toBe('012345');
    const second = await cluster.apply(channel({ objects: manifest('stringData', 'swordfish') }));
    expect(second.addons[0]!.changes[0]!.fields).toEqual([
      { path: 'data.password', before: '(hidden)', after: '(hidden, new)' },
    ]);
    const annotations = Object.values(await cluster.contents()).map(
      ({ metadata }) => metadata.annotations,
    );
    expectHidden([first, second, annotations], '012345', 'swordfish');
  });

  it("do not leak through kubectl's copy of the object", async () => {
    const old = secret('password', { password: 'swordfish' });
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(old) };
    await cluster.create(
      { ...old, metadata: { ...old.metadata, annotations } as never },
      'kubectl-client-side-apply',
    );
    expectHidden(
      await cluster.apply(channel({ objects: manifest('stringData', 'marlin') })),
      'swordfish',
      'marlin',
    );
    expect((await cluster.get(old)).metadata.annotations).toBeUndefined();
  });

  it.each(['[swordfish]', '{nested: swordfish}', '"swordfish!"'])(
    "do not leak through the server's refusal of %s",
    async (value) => {
      const plan = await cluster.plan(channel({ objects: manifest('data', value) }));
      expect(plan.blockers).toHaveLength(1);
      expectHidden(plan, 'swordfish');
    },
  );

  it('go when their key leaves stringData', async () => {
    await cluster.apply(channel({ objects: [secret('password', { a: '1', b: '2' })] }));
    await cluster.apply(channel({ objects: [secret('password', { a: '1' })] }));
    expect(Object.keys((await cluster.get(secret('password'))).data)).toEqual(['a']);
  });
});

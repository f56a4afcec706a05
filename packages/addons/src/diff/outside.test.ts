import { readFile } from 'node:fs/promises';
import { createRegistry } from '@netloom/core';
import { describe, expect, it } from 'vitest';
import { getStatus } from '../index.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, daemonSet, secret } from '../testing/objects.js';

const cluster = useCluster();

const valueFrom = { secretKeyRef: { name: 'login', key: 'password' } };
const user = daemonSet('user', { container: { env: [{ name: 'PASSWORD', valueFrom }] } });
const source = channel({ objects: [user, daemonSet('bystander')] });

async function setLogin(data: object) {
  await cluster.delete(secret('login'));
  await cluster.create(secret('login', data));
}
const restartsOf = async (workload = user) => (await cluster.get(workload)).metadata.generation - 1;
const forbid = () => {
  cluster.proxy.fault = ({ url }) => (url.includes('/secrets/login') ? { status: 403 } : undefined);
};

describe('a Secret that no add-on holds', () => {
  it('restarts its readers once, says why, and shows nothing of its value', async () => {
    await setLogin({ password: 'first' });
    await cluster.apply(source);
    await setLogin({ password: 'second' });
    const status = await getStatus(cluster.kube, { registry: createRegistry([]) });
    expect(status.addons[0]?.drift).toMatchObject([{ object: { name: 'user' } }]);
    expect((await cluster.apply(source)).addons).toMatchObject([
      {
        action: 'repair',
        reason: 'Secret kube-system/login changed since the last apply',
        restarts: [{ workload: { name: 'user' }, reason: 'Secret kube-system/login changed' }],
      },
    ]);
    expect((await cluster.get(user)).spec.template.metadata.annotations).toEqual({
      'netloom.dev/config-revision': '1',
    });
    expect(await restartsOf(daemonSet('bystander'))).toBe(0);
    expect((await cluster.plan(source)).changed).toBe(false);
  });

  it('stays out of a first plan, whose digest has no key', async () => {
    await setLogin({ password: 'first' });
    const first = await cluster.plan(source);
    await setLogin({ password: 'second' });
    expect(JSON.stringify(await cluster.plan(source))).toBe(JSON.stringify(first));
  });

  it('restarts nothing if it is made again, or a key that no pod reads changes', async () => {
    await setLogin({ password: 'first' });
    await cluster.apply(source);
    await setLogin({ password: 'first', note: 'new' });
    expect((await cluster.plan(source)).changed).toBe(false);
  });

  it('restarts nothing while new pods could not start without it', async () => {
    await setLogin({ password: 'first' });
    await cluster.apply(source);
    for (const spoil of [() => setLogin({ typo: 'x' }), () => cluster.delete(secret('login'))]) {
      await spoil();
      expect(await cluster.plan(source)).toMatchObject({
        changed: false,
        warnings: [{ code: 'config-missing' }],
      });
    }
    await setLogin({ password: 'second' });
    await cluster.apply(source);
    expect(await restartsOf()).toBe(1);
  });

  it.each([
    ['an adoption', () => cluster.applyAs('kubectl', user)],
    ['an install that came before the Secret', () => cluster.apply(source)],
  ])('is watched from then on, with no restart, after %s', async (_, install) => {
    await install();
    await setLogin({ password: 'first' });
    await cluster.apply(source);
    expect(await restartsOf()).toBe(0);
    await setLogin({ password: 'second' });
    await cluster.apply(source);
    expect(await restartsOf()).toBe(1);
  });

  it('is named if it may not be read, and what was known of it is kept', async () => {
    await setLogin({ password: 'first' });
    await cluster.apply(source);
    await setLogin({ password: 'second' });
    forbid();
    const smaller = channel({ objects: [user] });
    expect((await cluster.apply(smaller)).warnings).toMatchObject([
      {
        code: 'restart-unchecked',
        message: expect.stringMatching(/get Secret kube-system\/login.*user/),
      },
    ]);
    expect(await restartsOf()).toBe(0);
    cluster.proxy.fault = undefined;
    await cluster.apply(smaller);
    expect(await restartsOf()).toBe(1);
  });

  it('is only recorded, in place, where the release has no state of it', async () => {
    await setLogin({ password: 'first' });
    forbid();
    await cluster.apply(source);
    cluster.proxy.fault = undefined;
    expect((await cluster.apply(source)).addons).toMatchObject([
      { action: 'repair', reason: expect.stringContaining('no pod restarts'), changes: [] },
    ]);
    expect(await cluster.records()).toHaveLength(1);
    expect((await cluster.plan(source)).changed).toBe(false);
  });

  it.each(['netloom.demo.v3', '/daemonsets/user'])(
    'still restarts its readers once if the apply stops at %s',
    async (path) => {
      await setLogin({ password: 'first' });
      await cluster.apply(source);
      await setLogin({ password: 'second' });
      cluster.proxy.fault = ({ url, writes }) =>
        writes && url.includes(path) ? { status: 403 } : undefined;
      await expect(cluster.apply(source)).rejects.toThrow();
      cluster.proxy.fault = undefined;
      await cluster.apply(source);
      expect(await restartsOf()).toBe(1);
      expect((await cluster.plan(source)).changed).toBe(false);
    },
  );

  it('is compared with a stored state', async () => {
    const fixture = new URL('../records/fixtures/format-1-outside.json', import.meta.url);
    for (const record of JSON.parse(await readFile(fixture, 'utf8'))) await cluster.create(record);
    await cluster.applyAs('netloom', user);
    for (const [password, restarts] of [
      ['first', 0],
      ['second', 1],
    ] as const) {
      await setLogin({ password });
      expect((await cluster.plan(source)).addons[0]?.restarts).toHaveLength(restarts);
    }
  });
});

it('an optional ConfigMap restarts its readers when it comes, changes and goes', async () => {
  const pod = { volumes: [{ name: 'v', configMap: { name: 'c', optional: true } }] };
  const optional = channel({ objects: [daemonSet('user', { pod })] });
  await cluster.apply(optional);
  for (const step of [
    () => cluster.create(configMap('c')),
    () => cluster.edit(configMap('c'), { binaryData: { more: btoa('x') } }),
    () => cluster.delete(configMap('c')),
  ]) {
    await step();
    await cluster.apply(optional);
  }
  expect(await restartsOf()).toBe(3);
});

it('a pull secret that does not exist is named, and a change to one restarts nothing', async () => {
  const pod = { imagePullSecrets: [{ name: 'login' }] };
  const pulling = channel({ objects: [daemonSet('user', { pod })] });
  expect((await cluster.apply(pulling)).warnings).toMatchObject([
    { code: 'config-missing', message: expect.stringContaining('may fail to pull') },
  ]);
  await setLogin({ password: 'first' });
  expect((await cluster.plan(pulling)).changed).toBe(false);
});

it('a pull secret that may not be read is named as unchecked', async () => {
  const pod = { imagePullSecrets: [{ name: 'login' }] };
  forbid();
  const { warnings } = await cluster.plan(channel({ objects: [daemonSet('user', { pod })] }));
  expect(warnings).toMatchObject([
    { code: 'pull-secret-unchecked', message: expect.stringContaining('kube-system/login') },
  ]);
});

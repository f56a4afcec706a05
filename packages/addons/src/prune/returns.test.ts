// What an installed add-on takes over goes back as it was found.
import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { createRegistry } from '@netloom/core';
import { describe, expect, it } from 'vitest';
import { applyPlan, planRollback } from '../index.js';
import { compress } from '../records/secrets.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, deployment, roleBinding, secret } from '../testing/objects.js';

const cluster = useCluster();
const registry = createRegistry([]);
const release = (...more: object[]) => channel({ objects: [configMap('base'), ...more] });
const atomic = { atomic: true, timeoutMs: 100 };
const theirs = configMap('shared', { a: 'theirs', b: 'theirs' }, { labels: { team: 'x' } });
const ours = configMap('shared', { a: 'ours', c: 'ours' });

async function rollback(options: Partial<Parameters<typeof planRollback>[2]> = {}) {
  const plan = await planRollback(cluster.kube, 'demo', { registry, ...options });
  await applyPlan(cluster.kube, plan);
  return plan;
}

async function stateOf(object: Parameters<typeof cluster.get>[0]) {
  const live = await cluster.get(object);
  return live && { ...live, metadata: { ...live.metadata, resourceVersion: '' } };
}

async function installBeside(object: Parameters<typeof cluster.create>[0]) {
  await cluster.apply(release());
  await cluster.create(object, 'kubectl-create');
  return stateOf(object);
}

describe('an adopted object gets back its values, labels and field managers', () => {
  it('when an atomic apply is undone, and no later apply prunes it', async () => {
    const found = await installBeside(theirs);
    await expect(cluster.apply(release(ours, deployment('stuck')), atomic)).rejects.toMatchObject({
      code: 'rolled-back',
    });
    expect(await cluster.get(deployment('stuck'))).toBeUndefined();
    await cluster.apply(release(configMap('next')));
    expect(await stateOf(theirs)).toEqual(found);
  });

  it('on a rollback across several releases', async () => {
    const found = await installBeside(theirs);
    await cluster.apply(release(ours));
    await cluster.apply(release(configMap('shared', { a: 'later' })));
    expect((await rollback({ to: 1 })).addons[0]!.changes).toMatchObject([
      { action: 'update', reason: 'back to how it was found' },
    ]);
    expect(await stateOf(theirs)).toEqual(found);
  });

  it('when the next apply drops it from a release that never finished', async () => {
    const found = await installBeside(theirs);
    cluster.proxy.fault = ({ url, writes }) =>
      writes && url.includes('/deployments/') ? { status: 403 } : undefined;
    await expect(cluster.apply(release(ours, deployment('app')))).rejects.toThrow('injected');
    await cluster.apply(release());
    expect(await stateOf(theirs)).toEqual(found);
  });

  // The fixture is what an apply wrote. It must never be regenerated or edited.
  it('from a stored record of format 1', async () => {
    const fixture = new URL('../records/fixtures/format-1-adopted.json', import.meta.url);
    for (const object of JSON.parse(await readFile(fixture, 'utf8'))) await cluster.create(object);
    const labels = { 'netloom.dev/addon': 'demo' };
    await cluster.applyAs('netloom', configMap('shared', ours.data, { labels }));
    await rollback();
    expect(await cluster.get(theirs)).toHaveProperty('data', theirs.data);
  });
});

it('keeps the values of an adopted Secret out of the plan', async () => {
  await installBeside(secret('shared', { key: 'swordfish' }));
  await cluster.apply(release(secret('shared', { key: 'ours' })));
  expect(JSON.stringify(await rollback())).not.toMatch(RegExp(`swordfish|${btoa('swordfish')}`));
  expect((await cluster.get(secret('shared'))).data).toEqual({ key: btoa('swordfish') });
});

it('asks before it recreates an adopted object to give it back', async () => {
  await installBeside(roleBinding('shared', 'view'));
  await cluster.apply(release(roleBinding('shared', 'edit')), { allow: ['recreate'] });
  await expect(rollback()).rejects.toMatchObject({ code: 'plan-blocked' });
  await rollback({ allow: ['recreate'] });
  expect((await cluster.get(roleBinding('shared', ''))).roleRef.name).toBe('view');
});

it('undoes a first adoption without leaving its label, and spares the object from then on', async () => {
  await cluster.create(theirs, 'kubectl-create');
  await expect(cluster.apply(release(ours, deployment('stuck')), atomic)).rejects.toMatchObject({
    code: 'rolled-back',
  });
  await cluster.apply(release());
  await cluster.apply(release(ours));
  await rollback();
  const { data, metadata } = await cluster.get(theirs);
  expect([data, metadata.labels]).toEqual([theirs.data, { team: 'x' }]);
});

it('keeps what was adopted by a release that does not say so', async () => {
  await installBeside(theirs);
  // Creation times are whole seconds.
  await setTimeout(1000);
  await cluster.apply(release(ours, configMap('new')));
  const record = secret('netloom.demo.v2');
  const stored = Buffer.from((await cluster.get(record)).data.release, 'base64');
  const older = { ...JSON.parse(gunzipSync(stored).toString()), adopted: undefined };
  await cluster.edit(record, { data: { release: compress(older).toString('base64') } });
  expect((await rollback()).addons[0]!.changes).toMatchObject([
    { object: { name: 'shared' }, action: 'keep' },
    { object: { name: 'new' }, action: 'delete' },
  ]);
});

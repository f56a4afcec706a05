import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { getHistory } from '../index.js';
import { asExecutable } from '../model/operations.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, secret } from '../testing/objects.js';
import { execute, startRun } from './execute.js';
import { WRITE_PHASES } from './phases.js';

const cluster = useCluster();
const source = (name: string) => channel({ needsRollingUpdate: 'all', objects: [configMap(name)] });

async function stored() {
  const { data } = await cluster.get(secret('netloom.demo.v2'));
  return JSON.parse(gunzipSync(Buffer.from(data.release, 'base64')).toString());
}

async function expectResumed() {
  expect((await cluster.apply(source('new'))).addons).toMatchObject([{ action: 'resume' }]);
  expect(await stored()).not.toHaveProperty('debts');
  expect(await cluster.get(configMap('old'))).toBeUndefined();
}

it.each([
  ['write', '/configmaps/new'],
  ['prune', '/configmaps/old'],
  ['roll', '/nodes'],
])('stores that it failed in %s, and resumes', async (phase, path) => {
  await cluster.apply(source('old'));
  cluster.proxy.fault = ({ url, writes }) =>
    url.includes(path) && (writes || phase === 'roll') ? { status: 403 } : undefined;
  await expect(cluster.apply(source('new'))).rejects.toThrow('injected');
  cluster.proxy.fault = undefined;
  expect(await stored()).toMatchObject({ state: 'pending', debts: { phase } });
  await expectResumed();
});

it('writes no more after an abort, so the record names the first phase', async () => {
  await cluster.apply(source('old'));
  const stop = new AbortController();
  const onEvent = () => stop.abort(new Error('stopped'));
  await expect(cluster.apply(source('new'), { signal: stop.signal, onEvent })).rejects.toThrow(
    'stopped',
  );
  expect(await stored()).toMatchObject({ debts: { phase: 'record' } });
  await expectResumed();
});

it('stops at a phase that is put between two others', async () => {
  await cluster.apply(source('old'));
  const run = startRun(asExecutable(await cluster.plan(source('new'))).operations());
  const probe = { name: 'probe', run: () => Promise.reject(new Error('no packets')) };
  const context = { kube: cluster.kube, signal: undefined, timeoutMs: 1000, report() {} };
  await expect(execute(context, run, WRITE_PHASES.toSpliced(2, 0, probe))).rejects.toThrow(
    'no packets',
  );
  expect(await stored()).toMatchObject({ debts: { phase: 'probe' } });
  expect(await cluster.get(configMap('new'))).toBeDefined();
  expect(await cluster.get(configMap('old'))).toBeDefined();
  await expectResumed();
});

// The fixture is what an apply wrote. It must never be regenerated or edited.
it('opens a stored record that names a phase', async () => {
  const fixture = new URL('../records/fixtures/format-1-phase.json', import.meta.url);
  for (const object of JSON.parse(await readFile(fixture, 'utf8'))) await cluster.create(object);
  await cluster.create(configMap('old', {}, { labels: { 'netloom.dev/addon': 'demo' } }));
  expect(await stored()).toMatchObject({ debts: { phase: 'prune' } });
  expect(await getHistory(cluster.kube, 'demo')).toMatchObject([
    { state: 'deployed' },
    { state: 'pending' },
  ]);
  await expectResumed();
});

import type { Kube } from '@netloom/kube';
import type { Check, Probe, ProbeReport } from '@netloom/probe';
import { expect, test } from 'vitest';
import type { Cni } from './model.js';
import { watchNetwork } from './watch.js';

const [old, next] = ['10.1.0.0/16', '10.2.0.0/16'].map(
  (range) => ({ podCIDRs: [range], traits: {} }) as unknown as Cni,
) as [Cni, Cni];

const check = (kind: Check['kind'], from: string, to: string, status: Check['status']): Check => ({
  ...{ kind, from, to, status },
  id: [kind, from, to].join('/'),
  family: 4,
});
const [A_TO_B, B_TO_A] = [check('pod-to-pod', 'a', 'b', 'ok'), check('pod-to-pod', 'b', 'a', 'ok')];
const NO_DNS = check('dns', 'a', 'cluster DNS', 'failed');

/** Every run of its probe gives these checks. */
function watchOf(...checks: Check[]) {
  const ok = checks.every(({ status }) => status !== 'failed');
  const report: ProbeReport = {
    ...{ ok, checks, nodes: ['a', 'b'], skippedNodes: [], findings: [], suspects: [] },
    outcome: ok ? 'passed' : 'failed',
  };
  const probe = { run: async () => report } as unknown as Probe;
  const kube = { list: async () => [] } as unknown as Kube;
  return watchNetwork(probe, { old, next }, {}, { kube, timeoutMs: 1 });
}
const FAILS = { code: 'verify-failed' };

test('what an earlier run broke stops the next one too, but not the way back', async () => {
  const watch = watchOf(A_TO_B, B_TO_A, NO_DNS);
  await watch.resume(['a', 'b'], []);
  await expect(watch.checkAll()).rejects.toMatchObject(FAILS);
  await expect(watch.checkNode('a', next, [])).rejects.toMatchObject(FAILS);
  await expect(watch.checkEnd(next)).rejects.toMatchObject(FAILS);
  await expect(watch.checkNode('a', old, [])).resolves.toBeUndefined();
});

test('a fault from before the migration stops no run', async () => {
  const faults = await watchOf(A_TO_B, B_TO_A, NO_DNS).begin();
  expect(faults).toEqual(['dns']);
  const watch = watchOf(A_TO_B, B_TO_A, NO_DNS);
  await watch.resume(['a', 'b'], faults);
  await expect(watch.checkNode('a', next, [])).resolves.toBeUndefined();
});

test('a node is verified only by packets of its own', async () => {
  const watch = watchOf({ ...A_TO_B, status: 'skipped' }, B_TO_A);
  await watch.begin();
  for (const cni of [next, old])
    await expect(watch.checkNode('a', cni, [])).rejects.toThrow('No packet from a pod on a');
});

test('does not begin on a network that carries nothing between nodes', async () => {
  const watch = watchOf(check('pod-to-pod', 'a', 'a', 'ok'), { ...A_TO_B, status: 'failed' });
  await expect(watch.begin()).rejects.toThrow('No pod can reach a pod on another node.');
});

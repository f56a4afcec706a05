import type { Kube } from '@netloom/kube';
import { expect, test } from 'vitest';
import { runCanary } from './canary.js';

test('leaves out of its checks the nodes that an autoscaler has taken away', async () => {
  const present = new Set(['a', 'b', 'c', 'd']);
  const status = { conditions: [{ type: 'Ready', status: 'True' }] };
  const list = async () => [...present].map((name) => ({ metadata: { name }, status }));
  const verified: (readonly string[])[] = [];
  await runCanary(
    {
      kube: { list } as unknown as Kube,
      timeoutMs: 1,
      first: 2,
      verify: async (nodes) => void verified.push(nodes),
    },
    {
      current: ['gone', 'a'],
      outdated: ['b', 'c', 'd'],
      cordoned: [],
      maxUnavailable: 1,
      replace: async (node) => void (node !== 'c' && present.delete(node)),
      cordon: async () => undefined,
      uncordon: async () => undefined,
    },
  );
  expect(verified).toEqual([['a'], ['c']]);
});

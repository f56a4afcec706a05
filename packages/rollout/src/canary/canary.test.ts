import { NetloomError } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { expect, test } from 'vitest';
import { runCanary } from './canary.js';

/** The nodes in `doomed` leave the cluster when they get the new pod, and those in `late` as their test starts. */
function start(
  outdated: string[],
  { first = 1, current = [] as string[], doomed = '', late = '' } = {},
) {
  const present = new Set([...outdated, ...current.filter((name) => name !== 'gone')]);
  const status = { conditions: [{ type: 'Ready', status: 'True' }] };
  const list = async () => [...present].map((name) => ({ metadata: { name }, status }));
  const verified: (readonly string[])[] = [];
  const replaced: string[] = [];
  const warnings: string[] = [];
  const done = runCanary(
    {
      kube: { list } as unknown as Kube,
      timeoutMs: 1,
      first,
      async verify(nodes) {
        if (nodes.some((node) => late.includes(node) && present.delete(node)))
          throw new NetloomError('unknown-node', 'The cluster has no such Node.');
        verified.push(nodes);
      },
      onWarning: ({ message }) => void warnings.push(message),
    },
    {
      current,
      outdated,
      cordoned: [],
      maxUnavailable: 1,
      async replace(node) {
        replaced.push(node);
        if (doomed.includes(node)) present.delete(node);
      },
      cordon: async () => undefined,
      uncordon: async () => undefined,
    },
  );
  return { done, verified, replaced, warnings };
}

test('takes each of 1,000 nodes once, in ten batches', async () => {
  const names = Array.from({ length: 1000 }, (_, index) => `n${1000 + index}`);
  const { done, verified, replaced } = start(names);
  await done;
  expect(verified.map(({ length }) => length)).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 489]);
  expect([replaced, verified.flat()]).toEqual([names, names]);
});

test('leaves out of its checks the nodes that an autoscaler has taken away', async () => {
  const { done, verified } = start([...'bcd'], { first: 2, current: ['gone', 'a'], doomed: 'b' });
  await done;
  expect(verified).toEqual([['a'], ['c'], ['d']]);
});

test('passes over a Node that goes as its test starts, and names it', async () => {
  const { done, verified, warnings } = start([...'abcd'], { first: 3, late: 'b' });
  await done;
  expect(verified).toEqual([['a', 'c'], ['d']]);
  expect(warnings).toEqual([expect.stringMatching(/^b left/)]);
});

test('does not grow after a batch that it could not test', async () => {
  const { done, verified, warnings } = start([...'abcdefgh'], { doomed: 'acd' });
  await done;
  expect(verified).toEqual([['b'], ['e'], ['f', 'g'], ['h']]);
  expect(warnings).toEqual([expect.stringMatching(/^a left/), expect.stringMatching(/^c.*d left/)]);
});

test.each([
  ['every node', 1, 'abcdef', /stopped at b, with 2 of 6 nodes changed/, 'ab'],
  ['every other node', 2, 'ace', /stopped at c.*d, with 4 of 6 nodes changed/, 'abcd'],
])(
  'stops if the change seems to cost %s that gets it',
  async (_, first, doomed, where, changed) => {
    const { done, replaced } = start([...'abcdef'], { first, doomed });
    await expect(done).rejects.toMatchObject({
      code: 'canary-failed',
      message: expect.stringMatching(RegExp(`${where.source}\\.\nIn two batches`)),
    });
    expect(replaced).toEqual([...changed]);
  },
);

import { describe, expect, it } from 'vitest';
import { valueAt } from '../base/objects.js';
import type { JsonPatchOperation, Patch } from '../contract/index.js';
import { daemonSet, failureOf } from '../testing/channels.js';
import { applyPatches } from './patches.js';

const target = { kind: 'DaemonSet' };
const original = daemonSet('agent:1');
const AGENT = '/spec/template/spec/containers/0';
const pod = (spec: object) => ({ merge: { spec: { template: { spec } } } });
const json = (...operations: JsonPatchOperation[]) => ({ json: operations });

function podAfter(...changes: Omit<Patch, 'target'>[]) {
  const result = applyPatches(
    original,
    changes.map((change) => ({ target, ...change })),
  );
  expect(original).toEqual(daemonSet('agent:1'));
  return valueAt(result, 'spec', 'template', 'spec');
}

describe('merge', () => {
  it('merges named items by name, replaces other lists and deletes on null', () => {
    const env = [{ name: 'B', value: '2', valueFrom: null }];
    const change = pod({
      containers: [{ name: 'side' }, { name: 'agent', args: ['debug'], env }],
      initContainers: [],
      volumes: null,
    });
    expect(podAfter(change)).toEqual({
      initContainers: [],
      containers: [
        {
          name: 'agent',
          image: 'agent:1',
          args: ['debug'],
          env: [
            { name: 'A', value: '1' },
            { name: 'B', value: '2' },
          ],
        },
        { name: 'side' },
      ],
    });
  });

  it('takes __proto__ for an ordinary key', () => {
    const result = podAfter(pod(JSON.parse('{"__proto__":{"hostPID":true}}')));
    expect(Object.keys(result!)).toContain('__proto__');
    expect(result).not.toHaveProperty('hostPID');
  });
});

it('applies patches in order', () => {
  const result = podAfter(
    pod({ containers: [{ name: 'agent', args: ['a'] }] }),
    json(
      { op: 'test', path: `${AGENT}/args/0`, value: 'a' },
      { op: 'add', path: `${AGENT}/args/-`, value: 'b' },
      { op: 'move', from: `${AGENT}/args`, path: `${AGENT}/command` },
      { op: 'replace', path: `${AGENT}/image`, value: 'agent:2' },
      { op: 'remove', path: `${AGENT}/env` },
    ),
  );
  expect(valueAt(result, 'containers')).toEqual([
    { name: 'agent', image: 'agent:2', command: ['a', 'b'] },
  ]);
});

it.each([{ kind: 'Deployment' }, { ...target, name: 'other' }, { ...target, namespace: 'other' }])(
  'leaves alone what is not %j',
  (other) =>
    expect(applyPatches(original, [{ target: other, merge: { spec: null } }])).toBe(original),
);

it.each<[Omit<Patch, 'target'>, string]>([
  [{ merge: { metadata: { name: 'other' } } }, 'may not change'],
  [{ merge: { metadata: { namespace: null } } }, 'may not change'],
  [{ merge: { apiVersion: 'apps/v2' } }, 'may not change'],
  [{ merge: { metadata: { labels: { a: 1 } } } }, 'metadata.labels'],
  [pod({ volumes: [{ name: 'config', $patch: 'merge' }] }), '$patch is not supported'],
  [pod({ volumes: [{ emptyDir: {}, $patch: 'delete' }] }), 'needs a name on every item'],
  [pod({ volumes: [{ name: 'config', $patch: 'delete' }, {}] }), 'needs a name on every item'],
  [pod({ '$setElementOrder/volumes': 'config' }), 'takes a list of names'],
  [pod({ volumes: [{ name: 'config' }, { name: 'config' }] }), 'several list items'],
  [json({ op: 'remove', path: '/metadata' }), 'metadata.name'],
  [json({ op: 'remove', path: '/spec/absent' }), 'json[0] (remove /spec/absent) finds nothing'],
  [json({ op: 'replace', path: `${AGENT}/env/A`, value: 'hunter2' }), 'finds nothing'],
  [json({ op: 'remove', path: `${AGENT}/args/length` }), 'finds nothing'],
  [json({ op: 'add', path: `${AGENT}/image/tag`, value: 'hunter2' }), 'no map or list'],
  [json({ op: 'copy', from: `${AGENT}/image`, path: `${AGENT}/args/5` }), 'no map or list'],
  [json({ op: 'move', from: '/absent', path: '/spec/a' }), 'nothing at "from"'],
  [json({ op: 'add', path: '/spec/__proto__/a', value: 1 }), 'needs a path'],
  [json({ op: 'add', path: '/spec/a' }), 'not a valid operation'],
  [json({ op: 'test', path: `${AGENT}/image`, value: 'hunter2' }), 'found another value'],
])('refuses %j', async (change, expected) => {
  const { message } = await failureOf(() => podAfter({ merge: {} }, change));
  expect(message).toContain('patches[1] fails on DaemonSet kube-system/mesh');
  expect(message).toContain(expected);
  expect(message).not.toContain('hunter2');
});

it.each<[string, object, string[]]>([
  ['deletes by name', { list: [{ name: 'b', $patch: 'delete' }] }, ['a', 'c']],
  ['deletes what is absent', { list: [{ name: 'z', $patch: 'delete' }] }, ['a', 'b', 'c']],
  ['deletes by value', { list: [{ name: 'a', value: '1', $patch: 'delete' }] }, ['b', 'c']],
  ['keeps another value', { list: [{ name: 'a', value: '2', $patch: 'delete' }] }, ['a', 'b', 'c']],
  ['replaces', { list: [{ $patch: 'replace' }, { name: 'z' }, { name: 'z' }] }, ['z', 'z']],
  ['orders', { '$setElementOrder/list': ['c', { name: 'a' }] }, ['c', 'b', 'a']],
  [
    'orders what it adds',
    { '$setElementOrder/list': ['z', 'a'], list: [{ name: 'z' }] },
    ['z', 'b', 'c', 'a'],
  ],
])('a directive %s', (_, merge, names) => {
  const list = [{ name: 'a', value: '1' }, { name: 'b' }, { name: 'c' }];
  const patched = applyPatches({ ...original, list }, [{ target, merge: { ...merge } }]);
  expect((patched.list as typeof list).map(({ name }) => name)).toEqual(names);
});

it('deletes by name only from a list whose items all have one', () => {
  const patches = [{ target, merge: { list: [{ name: 'a', $patch: 'delete' }] } }];
  expect(applyPatches({ ...original, list: [] }, patches).list).toEqual([]);
  expect(() => applyPatches({ ...original, list: [{ name: 'a' }, { port: 80 }] }, patches)).toThrow(
    'needs a name on every item',
  );
});

import { expect, test } from 'vitest';
import { jsonPatch } from '../overrides/json-patch.js';
import { channelOf, channelWith, failureOf } from '../testing/channels.js';
import { refusal, withSpec } from '../testing/clusters.js';
import { createAllowance } from './limits.js';
import { parseYaml } from './parse.js';

/** A parser that read on to this would report it, and not the limit. */
const BROKEN = '\n"[';
const said = async (action: () => unknown) => (await failureOf(action)).diagnostics[0]?.message;

test.each([
  ['a block list', '- a\n'.repeat(200)],
  ['a flow list', `[${'a,'.repeat(200)}`],
  ['JSON', `{${'"a":{},'.repeat(200)}`],
  ['keys with no value', `{${'a,'.repeat(200)}`],
  ['aliases', `- &a b\n${'- *a\n'.repeat(200)}`],
  ['empty documents', '---\n'.repeat(200)],
])('the parser is stopped within %s', async (_, text) => {
  const allowance = createAllowance('a test', 100);
  expect(await said(() => parseYaml('a', text + BROKEN, { allowance }))).toBe(
    'There are more than 100 keys and values, the limit for a test.',
  );
});

test('files that share an allowance add up', async () => {
  const allowance = createAllowance('a test', 100);
  const parse = () => parseYaml('a', `[${'a,'.repeat(60)}]`, { allowance });
  expect(parse()).toHaveLength(1);
  expect(await said(parse)).toContain('more than 100');
});

test('a long file keeps its documents and their lines', () => {
  const documents = parseYaml('a', `---\r\na: |\r\n  --- ${'a'.repeat(1000)}\r\n`.repeat(3000));
  expect(documents).toHaveLength(3000);
  expect(documents.at(-1)?.locate(['a'], 'key')).toMatchObject({ line: 8999, column: 1 });
});

test('objects are counted as they are read', async () => {
  const text = Array.from(
    { length: 50_000 },
    (_, n) => `{apiVersion: v1, kind: A, metadata: {name: a${n}}}`,
  ).join('\n---\n');
  const manifest = await channelWith([{}], { 'a.yaml': text + BROKEN }).entries[0]!.load();
  expect((await failureOf(() => manifest.objects())).message).toContain('20,000 objects');
});

test('each sort of file has its limit', async () => {
  const list = (length: number) => `a: [${'1,'.repeat(length)}]`;
  expect(refusal(withSpec(list(50_000)))[0]?.message).toContain('for a Cluster object');
  expect(refusal(withSpec(list(500_000)))[0]?.message).toContain('for a cluster file');
  expect(await said(() => channelOf(`kind: Addons\n${list(200_000)}`))).toContain(
    'for a channel file',
  );
  expect(await said(() => parseYaml('a', 'a'.repeat(2 ** 22 + 1)))).toContain('for one value');
  expect(await said(() => parseYaml('a', '\n'.repeat(2_000_001)))).toContain('2,000,000 lines');
});

test('a patch cannot double an object without end', () => {
  const copies = Array.from({ length: 40 }, (_, n) => ({
    op: 'copy' as const,
    from: '/a',
    path: `/a/b${n}`,
  }));
  expect(() => jsonPatch({ a: { text: 'a'.repeat(1000) } }, copies)).toThrow('past 3 MiB');
});

import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { canonical, readSavedPlan } from './format.js';

const stored = readFileSync(new URL('fixtures/format-1.json', import.meta.url), 'utf8');
const read = (content: string | Buffer) =>
  readSavedPlan({ name: 'plan.json', bytes: Buffer.from(content) });

it.each([
  ['as it was saved', stored],
  ['with a BOM and CRLF', `\ufeff${stored.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${stored}`, 'utf16le')],
  ['on one line, with its keys sorted', canonical(JSON.parse(stored))],
])('reads format 1 %s', (_, content) => {
  expect(read(content)).toEqual(JSON.parse(stored));
  expect(read(content).plan.addons[0]?.name).toBe('networking.weave');
});

it.each([
  [' \n', 'saved-plan-invalid', 'is empty'],
  [stored.slice(0, 300), 'saved-plan-invalid', 'is damaged'],
  [stored.replace('"install"', '"none"'), 'saved-plan-invalid', 'was edited'],
  ['kind: Cluster', 'saved-plan-invalid', 'is not a saved plan'],
  [JSON.stringify(JSON.parse(stored).plan), 'saved-plan-invalid', 'is not a saved plan'],
  [stored.replace('"format": 1', '"format": 2'), 'saved-plan-too-new', 'has format 2'],
  [Buffer.from([0x1f, 0x8b, 8, 0, 0xff]), 'not-text', 'plan.json'],
])('says what is wrong with a bad file (%#)', (content, code, words) => {
  expect(() => read(content)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(words) }),
  );
});

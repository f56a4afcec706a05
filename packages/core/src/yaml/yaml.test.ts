import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { NetloomError } from '../base/errors.js';
import { decodeText } from './decode.js';
import { parseYaml, type ParseOptions } from './parse.js';
import { toYaml } from './write.js';

const values = (text: string) => parseYaml('f.yaml', text).map(({ value }) => value);

function refusal(text: string, options?: ParseOptions) {
  try {
    parseYaml('f.yaml', text, options);
  } catch (error) {
    expect(error).toMatchObject({ code: 'invalid-yaml' });
    expect(error).not.toHaveProperty('cause');
    return (error as NetloomError).diagnostics[0]!;
  }
  throw new Error('The text was accepted.');
}

describe('decodeText', () => {
  const text = 'name: café 🙂\n';
  const utf16 = (source: string) => Buffer.from(source, 'utf16le');

  test.each([
    ['UTF-8', Buffer.from(text)],
    ['UTF-8 with a BOM', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', utf16(text)],
    ['UTF-16LE with a BOM', utf16(`\uFEFF${text}`)],
    ['UTF-16BE', utf16(text).swap16()],
    ['UTF-16BE with a BOM', utf16(`\uFEFF${text}`).swap16()],
  ])('reads %s', (_, bytes) => {
    expect(decodeText({ name: 'f', bytes })).toBe(text);
  });

  test.each([
    ['Latin-1', Buffer.from('name: café\n', 'latin1')],
    ['gzip', gzipSync(text)],
    ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0])],
    ['UTF-32BE', Buffer.from([0, 0, 0, 0x61])],
    ['zeros', Buffer.alloc(64)],
    ['a PNG', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex')],
    ['text padded with zeros', Buffer.from(text.padEnd(64, '\0'))],
  ])('refuses %s', (_, bytes) => {
    expect(() => decodeText({ name: 'f', bytes })).toThrow('f is not UTF-8 or UTF-16 text.');
  });
});

describe('parseYaml', () => {
  test.each([
    ['0644', 420],
    ['0o17', 15],
    ['-0x1F', -31],
    ['1_000', 1000],
    ['1e3', 1000],
    ['089', 89],
    ['yes', true],
    ['Off', false],
    ['~', null],
    ['"yes"', 'yes'],
    ['!!str 12', '12'],
    ['2024-01-02', '2024-01-02'],
    ['1:30', '1:30'],
    ['1.2.3', '1.2.3'],
    ['1e999', '1e999'],
  ])('reads %s as Kubernetes does', (text, value) => {
    expect(values(`a: ${text}`)).toEqual([{ a: value }]);
  });

  test('drops empty documents', () => {
    expect(values('---\n# none\n---\na: 1\n---\n---\nb: 2\n...\n')).toEqual([{ a: 1 }, { b: 2 }]);
    expect(values('')).toEqual([]);
  });

  test('merges, with own keys first and then earlier sources', () => {
    const text = 'x: &x {a: 1, b: 1}\nz: &z {b: 2, c: 2}\nm: {a: 0, <<: [*x, *z], "<<": 3}';
    expect(values(text)[0]).toHaveProperty('m', { a: 0, b: 1, c: 2, '<<': 3 });
  });

  test('gives each alias its own copy', () => {
    const [{ a, b }] = values('a: &a {c: 1}\nb: *a') as [{ a: object; b: object }];
    expect(b).toEqual(a);
    expect(b).not.toBe(a);
  });

  test('keeps __proto__ as a plain key', () => {
    const [value] = values('__proto__: {admin: true}');
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
    expect(Object.keys(value as object)).toEqual(['__proto__']);
  });

  test('finds places and raw text', () => {
    const text = 'a:\r\n  v: 1.30\r\n  list:\r\n  - x\r\n  - "z"\r\n  none:\r\n';
    const document = parseYaml('f.yaml', text, { quoteSource: true })[0]!;
    expect(document.rawText(['a', 'v'])).toBe('1.30');
    expect(document.rawText(['a', 'v', 'deeper'])).toBeUndefined();
    expect(document.locate(['a', 'v'])).toEqual({
      file: 'f.yaml',
      line: 2,
      column: 6,
      text: '  v: 1.30',
    });
    expect(document.locate(['a', 'v'], 'key')).toMatchObject({ line: 2, column: 3 });
    expect(document.locate(['a', 'list', 1])).toMatchObject({ line: 5, column: 5 });
    expect(document.locate(['a', 'none'])).toMatchObject({ line: 6, column: 3 });
    expect(document.locate(['a', 'list', 7, 'b'])).toMatchObject({ line: 3, column: 3 });
  });

  test('refuses a duplicate key, or reports each one', () => {
    const text = 'a:\n  b: 1\n  b: 2\na: 3';
    expect(refusal(text)).toMatchObject({ code: 'duplicate-key', field: 'a.b' });
    const lines: unknown[] = [];
    parseYaml('f', text, { onDuplicateKey: ({ location }) => lines.push(location?.line) });
    expect(lines).toEqual([3, 4]);
  });

  test('allows a depth of 100 and no more, aliases included', () => {
    const nested = (depth: number) => `${'['.repeat(depth)}1${']'.repeat(depth)}`;
    expect(values(nested(100))).toHaveLength(1);
    expect(refusal(nested(101)).code).toBe('yaml-too-deep');
    expect(refusal(nested(100_000)).code).toBe('yaml-too-deep');
    expect(refusal(`a: &a ${nested(99)}\nb: [*a]`).code).toBe('yaml-too-deep');
  });

  test('bounds what aliases add, in values and in text', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
    expect(refusal(['a0: &a0 x', ...levels].join('\n')).code).toBe('yaml-alias-limit');
    const long = `a: &a ${'x'.repeat(2 ** 20)}\nb: [${'*a, '.repeat(20)}]`;
    expect(refusal(long).code).toBe('yaml-alias-limit');
    expect(refusal('a: &a [*a]').message).toContain('not fully defined');
  });

  test.each([
    'a: *hunter2',
    'a: !hunter2 b',
    'a: !hunter2!x b',
    'a: !hunter2^ b',
    'a: "hunter2',
    'a: hunter2: b',
  ])('repeats nothing of %s', (text) => {
    expect(JSON.stringify(refusal(text))).not.toContain('hunter2');
  });

  test.each([
    'password: "hunter2" x',
    'proxy: "http://me:hunter2@proxy" x',
    'stringData:\n  # note\n  db: "hunter2" x',
    'tokens:\n- "hunter2" x',
  ])('leaves out the line of %j even when it quotes source', (text) => {
    expect(refusal(text, { quoteSource: true }).location).not.toHaveProperty('text');
  });

  test('names what pasting left behind', () => {
    expect(refusal('a: 1\nb:\u00a02\nc: 3').hint).toContain('Line 2 has a non-breaking space');
  });

  test('reads any JSON as JSON.parse does', () => {
    const json = fc.array(fc.jsonValue({ stringUnit: 'binary' }));
    fc.assert(
      fc.property(json, fc.constantFrom('', '\t', '  '), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        expect(values(text)).toEqual([JSON.parse(text)]);
      }),
      { seed: 1, numRuns: 300 },
    );
    expect(values('["\\ud83d\\ude42\\/"]')).toEqual([['🙂/']]);
  });
});

describe('toYaml', () => {
  test('puts identity first, sorts the rest and repeats shared values', () => {
    const labels = { b: '1', a: 'on' };
    const object = { spec: labels, gone: undefined, metadata: { labels, name: 'x' }, kind: 'K' };
    expect(toYaml([object, { a: 1 }])).toBe(
      "kind: K\nmetadata:\n  name: x\n  labels:\n    a: 'on'\n    b: '1'\nspec:\n  a: 'on'\n  b: '1'\n---\na: 1\n",
    );
  });

  test('writes what every reader reads back', () => {
    const tricky = fc.oneof(
      fc.constantFrom('y', 'No', '<<', '=', '1:30', '2024-01-02', '---', 'a\n\n', '0X1F', '1e1_0'),
      fc.stringMatching(/^[-+01789_.:exXob \n]{0,6}$/),
    );
    const document = fc.dictionary(tricky, fc.oneof(tricky, fc.jsonValue()));
    fc.assert(
      fc.property(fc.array(document, { minLength: 1, maxLength: 3 }), (documents) => {
        const json = JSON.parse(JSON.stringify(documents));
        expect(values(toYaml(documents))).toEqual(json);
        expect(load(toYaml([documents]))).toEqual(json);
        expect(load(toYaml([documents]), { schema: YAML11_SCHEMA })).toEqual(json);
      }),
      { seed: 2, numRuns: 200 },
    );
  });
});

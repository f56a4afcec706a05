import { expect, it } from 'vitest';
import { toMarkdown } from './markdown.js';

const report = { headline: 'Plan', result: [], diagnostics: [], failure: [] };

it.each(['x', '😀', '`', '\x07'])('fits in a comment, and says what it left out: %j', (unit) => {
  const lines = Array.from({ length: 300 }, () => [unit.repeat(700)]);
  const text = toMarkdown({ ...report, result: lines, diagnostics: lines, failure: lines });
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(60_000);
  expect(text.match(/^```\n\n\*\*\d+ more lines did not fit/gm)).toHaveLength(3);
  expect(text).not.toMatch(/\p{Cs}/u);
});

it('does not let one long line push out those after it', () => {
  const text = toMarkdown({ ...report, result: [['x'.repeat(70_000)], ['last']] });
  expect(text).toContain('...\nlast\n```\n\n**Long lines were cut.**');
});

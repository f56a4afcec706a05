import { expect, it } from 'vitest';
import { median, type Figure } from '../figure.js';
import { chartOf } from './chart.js';
import { withFigures } from './page.js';
import { tableOf } from './table.js';

const figures: Figure[] = [
  {
    name: 'a & b',
    unit: 's',
    samples: { Netloom: [9, 1, 2], peer: [4, 4, 4] },
    target: { atMost: 0.5, times: 'peer' },
  },
  {
    name: 'slow',
    unit: 's',
    samples: { Netloom: [8], peer: [7.999] },
    target: { atMost: 1, times: 'peer' },
  },
  { name: 'many', unit: 'calls', samples: { Netloom: [1234] }, target: { atMost: 1000 } },
];

it('takes medians by value, and refuses to invent one', () => {
  expect([median([10, 9, 100]), median([1, 2, 4, 30])]).toEqual([10, 3]);
  expect(() => median([])).toThrow('no samples');
});

it('judges each target by the unrounded medians', () => {
  expect(tableOf(figures).split('\n')).toEqual([
    '|  | Netloom | peer | Target | Result |',
    '| - | - | - | - | - |',
    '| a & b (s) | 2 (1–9) | 4 | ≤ 0.5 × peer | 0.50 ×, met |',
    '| slow (s) | 8 | 8 | ≤ 1 × peer | 1.00 ×, **missed** |',
    '| many (calls) | 1234 |  | ≤ 1000 | **missed** |',
  ]);
});

it('draws bars from zero, on one scale for each unit', () => {
  const chart = chartOf(figures);
  const widths = [...chart.matchAll(/<rect x.* width="(\d+)"/g)].map(([, width]) => Number(width));
  expect(widths).toEqual([88, 175, 350, 350, 350]);
  expect(chart).toContain('>a &amp; b<');
});

it("replaces one suite's figures and nothing else", () => {
  const page = (one: string) =>
    `<!-- figures a -->x<!-- /figures --> <!-- figures b -->${one}<!-- /figures --> end`;
  expect(withFigures(page('old'), 'b', '$&')).toBe(page('\n\n$&\n\n'));
  expect(() => withFigures(page('old'), 'c', '')).toThrow('Add <!-- figures c -->');
});

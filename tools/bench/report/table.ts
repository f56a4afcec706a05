import { median, verdictOf, type Figure } from '../figure.js';

export function contestantsOf(figures: readonly Figure[]): string[] {
  return [...new Set(figures.flatMap(({ samples }) => Object.keys(samples)))];
}

/** Three significant digits at most, and all of a large count. */
export function formatNumber(value: number): string {
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** Medians, each with the range of its rounds, and what became of each target. In Markdown. */
export function tableOf(figures: readonly Figure[]): string {
  const contestants = contestantsOf(figures);
  const head = ['', ...contestants, 'Target', 'Result'];
  const rows = figures.map((figure) => [
    `${figure.name} (${figure.unit})`,
    ...contestants.map((name) => cellOf(figure.samples[name])),
    ...judge(figure),
  ]);
  return [head, head.map(() => '-'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function cellOf(values: readonly number[] | undefined): string {
  if (!values) return '';
  const [least, most] = [Math.min(...values), Math.max(...values)].map(formatNumber);
  return formatNumber(median(values)) + (least === most ? '' : ` (${least}–${most})`);
}

function judge(figure: Figure): [target: string, result: string] {
  const verdict = verdictOf(figure);
  if (!figure.target || !verdict) return ['', ''];
  const { atMost, times } = figure.target;
  const word = verdict.met ? 'met' : '**missed**';
  if (!times) return [`≤ ${atMost}`, word];
  return [`≤ ${atMost} × ${times}`, `${verdict.value.toFixed(2)} ×, ${word}`];
}

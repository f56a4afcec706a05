import { median, type Figure } from '../figure.js';
import { contestantsOf, formatNumber } from './table.js';

const WIDTH = 760;
const [BARS_FROM, BARS_TO] = [270, 620];
const [BAR, GAP, MARGIN] = [16, 12, 14];
const COLOURS = ['#0b6bcb', '#8c959f', '#c4cad1'];

/** The medians as bars, in SVG. Figures of one unit share a scale. */
export function chartOf(figures: readonly Figure[]): string {
  const contestants = contestantsOf(figures);
  const shapes: string[] = [];
  let y = MARGIN;
  for (const { name, unit, samples } of figures) {
    const peers = figures.filter((other) => other.unit === unit);
    const longest = Math.max(...peers.flatMap((one) => Object.values(one.samples).map(median)));
    shapes.push(text(BARS_FROM - 10, y, name, 'end'));
    for (const [contestant, values] of Object.entries(samples)) {
      const value = median(values);
      const width = Math.round(((BARS_TO - BARS_FROM) * value) / (longest || 1));
      const fill = COLOURS[contestants.indexOf(contestant) % COLOURS.length];
      shapes.push(
        `<rect x="${BARS_FROM}" y="${y}" width="${width}" height="${BAR - 2}" fill="${fill}"/>`,
        text(BARS_FROM + width + 6, y, `${contestant}: ${formatNumber(value)} ${unit}`, 'start'),
      );
      y += BAR;
    }
    y += GAP;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" font-family="sans-serif" font-size="12">`,
    // Its own ground keeps the text readable on a dark page.
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...shapes,
    '</svg>\n',
  ].join('\n');
}

function text(x: number, top: number, words: string, anchor: 'start' | 'end'): string {
  const escaped = words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${top + BAR - 5}" text-anchor="${anchor}">${escaped}</text>`;
}

import { count, paint, type Line } from '../text.js';

/** A comment on GitHub holds 65,536 characters. The rest is left for the pipeline's own words. */
const MAX_BYTES = 60_000;
const ASIDE_BYTES = 10_000;
/** For the titles, the fences and the notes on what was cut. */
const FRAME_BYTES = 1500;
const CUT_LINE_LENGTH = 500;
/** GitHub reads no fence as longer than 255, so a long run is escaped rather than outdone. */
const LONG_RUN = /`{20,}/g;

export interface Report {
  /** Netloom's own words, with nothing from a file or the cluster. */
  readonly headline: string | undefined;
  readonly result: readonly Line[];
  readonly diagnostics: readonly Line[];
  readonly failure: readonly Line[];
}

/** A comment for a pull request. All but the titles is in code blocks, where nothing is markup or a mention. */
export function toMarkdown({ headline = 'No plan', result, diagnostics, failure }: Report): string {
  const error = codeBlock(failure, ASIDE_BYTES);
  const notes = codeBlock(diagnostics, ASIDE_BYTES);
  const parts = [
    `### ${headline}\n`,
    error,
    codeBlock(result, MAX_BYTES - FRAME_BYTES - Buffer.byteLength(error + notes)),
    notes && `**Diagnostics**\n\n${notes}`,
  ];
  return parts.filter(Boolean).join('\n');
}

function codeBlock(lines: readonly Line[], maxBytes: number): string {
  if (lines.length === 0) return '';
  const whole = lines.map((line) =>
    paint([line]).replace(LONG_RUN, (run) => '\\u0060'.repeat(run.length)),
  );
  const fits = Buffer.byteLength(whole.join('')) <= maxBytes;
  const kept = fits ? whole : firstWithin(whole.map(shortened), maxBytes);
  const text = kept.join('');
  let fence = '```';
  while (text.includes(fence)) fence += '`';
  const left = whole.length - kept.length;
  const cut = left > 0 ? `${count(left, 'more line')} did not fit` : 'Long lines were cut';
  const note = fits ? '' : `\n**${cut}.** Run the plan without \`-o markdown\` to see it all.\n`;
  return `${fence}text\n${text}${fence}\n${note}`;
}

function shortened(line: string): string {
  if (line.length <= CUT_LINE_LENGTH) return line;
  return `${line
    .slice(0, CUT_LINE_LENGTH)
    .replace(/\p{Cs}$/u, '')
    .trimEnd()}...\n`;
}

function firstWithin(lines: readonly string[], maxBytes: number): readonly string[] {
  let bytes = 0;
  const end = lines.findIndex((line) => (bytes += Buffer.byteLength(line)) > maxBytes);
  return end < 0 ? lines : lines.slice(0, end);
}

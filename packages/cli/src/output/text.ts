const SGR = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof SGR;
export type Span = string | { readonly style: Style; readonly text: string };

/** Formatters return lines as data and only `paint` makes text, so none can forget to escape. */
export type Line = readonly Span[];

/** Control codes, and the invisible characters that hide or reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const UNPRINTABLE_BUT_NEWLINE = new RegExp(`(?!\\n)${UNPRINTABLE.source}`, UNPRINTABLE.flags);
const SHORT_ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r' };

function unicodeEscape(character: string): string {
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (found) => SHORT_ESCAPES[found] ?? unicodeEscape(found));
}

/** `JSON.stringify` alone leaves C1 controls and direction overrides raw. */
export function toJson(value: unknown): string {
  const text = JSON.stringify(value, null, 2);
  return `${text.replace(UNPRINTABLE_BUT_NEWLINE, unicodeEscape)}\n`;
}

export function paint(lines: readonly Line[], colour = false): string {
  const paintSpan = (span: Span): string => {
    const text = printable(textOf(span));
    return colour && typeof span !== 'string' ? `\x1b[${SGR[span.style]}m${text}\x1b[0m` : text;
  };
  return lines.map((line) => `${line.map(paintSpan).join('')}\n`).join('');
}

function textOf(span: Span): string {
  return typeof span === 'string' ? span : span.text;
}

export function styled(style: Style, text: string): Span {
  return { style, text };
}

export function diffLine(mark: string, text: string): Line {
  return [styled(mark === '+' ? 'green' : mark === '-' ? 'red' : 'dim', `${mark} ${text}`)];
}

export function indent(lines: readonly Line[], width = 2): Line[] {
  return lines.map((line) => (line.length > 0 ? [' '.repeat(width), ...line] : line));
}

/** Text that may hold line breaks. Later lines are indented, so none can pass for a new entry. */
export function labelled(label: Line, text: string): Line[] {
  const [first = '', ...rest] = text.trimEnd().split('\n');
  return [[...label, first], ...indent(rest.map((line) => [line]))];
}

/** Joins the groups that are not empty, with a blank line between. */
export function paragraphs(groups: readonly (readonly Line[])[]): Line[] {
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group, index) => (index > 0 ? [[], ...group] : group));
}

/** Aligns cells in columns. */
export function table(rows: readonly (readonly Span[])[]): Line[] {
  const widthOf = (cell: Span): number => printable(textOf(cell)).length;
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  }
  return rows.map((row) => {
    const last = row.findLastIndex((cell) => textOf(cell) !== '');
    return row
      .slice(0, last + 1)
      .flatMap((cell, column) =>
        column === last ? [cell] : [cell, ' '.repeat((widths[column] ?? 0) - widthOf(cell) + 2)],
      );
  });
}

export function heading(...titles: readonly string[]): Span[] {
  return titles.map((title) => styled('bold', title));
}

/** Nothing, if there are no lines. */
export function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length > 0 ? [heading(title), ...indent(lines)] : [];
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

import type { PreflightResult } from '@netloom/core';
import { heading, indent, labelled, paragraphs, styled, table } from '../text.js';
import type { Line, Style } from '../text.js';

const STYLES: Record<PreflightResult['state'], Style> = {
  ok: 'green',
  warning: 'yellow',
  failed: 'red',
  unchecked: 'yellow',
  skipped: 'dim',
};

/** One line that a POSIX shell splits into exactly these words. */
export function shellLine(words: readonly string[]): string {
  return words
    .map((word) => (/^\w[\w./:=,-]*$|^[:-][\w./:-]+$/.test(word) ? word : quote(word)))
    .join(' ');
}

function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** `commands` has every fix once, in an order in which they can be run. */
export function preflightFields(results: readonly PreflightResult[]): object {
  const checks = results.map((result) => ({
    ...result,
    commands: result.commands?.map(shellLine),
  }));
  // The other fixes may need the room that these make.
  const ordered = checks.toSorted(
    (a, b) => Number(b.kind === 'quota') - Number(a.kind === 'quota'),
  );
  return { checks, commands: [...new Set(ordered.flatMap(({ commands = [] }) => commands))] };
}

export function formatPreflight(results: readonly PreflightResult[]): Line[] {
  const shown = new Set<string>();
  const fixes = results.map(({ name, remedy, commands = [] }): Line[] => {
    if (!remedy && commands.length === 0) return [];
    const fresh = commands.map(shellLine).filter((line) => !shown.has(line) && shown.add(line));
    const advice = remedy ?? (fresh.length > 0 ? undefined : 'The commands above fix this too.');
    return [
      [styled('bold', `To fix ${name}:`)],
      ...indent([...(advice ? labelled([], advice) : []), ...fresh.map((line) => [line])]),
    ];
  });
  const rows = results.map(({ kind, name, state, detail }) => [
    kind,
    name,
    styled(STYLES[state], state),
    detail,
  ]);
  return paragraphs([table([heading('CHECK', 'NAME', 'STATE', 'DETAIL'), ...rows]), ...fixes]);
}

import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import type { Figure } from '../figure.js';
import { chartOf } from './chart.js';
import { tableOf } from './table.js';

const DOCS = join(import.meta.dirname, '../../../docs');
const PAGE = join(DOCS, 'performance.md');

/** Puts `content` between a suite's marks. */
export function withFigures(page: string, suite: string, content: string): string {
  const [open, close] = [`<!-- figures ${suite} -->`, '<!-- /figures -->'];
  const start = page.indexOf(open);
  const end = page.indexOf(close, start);
  if (start < 0 || end < 0) throw new Error(`Add ${open} and ${close} to ${PAGE}.`);
  return [page.slice(0, start + open.length), content, page.slice(end)].join('\n\n');
}

/** Writes a suite's table into the page, and its chart if the page shows one. */
export async function publish(
  suite: string,
  figures: readonly Figure[],
  rounds: number,
): Promise<void> {
  const content = `${tableOf(figures)}\n\n${rounds} rounds on ${describeMachine()}.`;
  const page = withFigures(await readFile(PAGE, 'utf8'), suite, content);
  await writeFile(PAGE, await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE }));
  const chart = `performance-${suite}.svg`;
  if (page.includes(`(${chart})`)) await writeFile(join(DOCS, chart), chartOf(figures));
}

function describeMachine(): string {
  const cores = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${cores} with ${memory}, Node ${process.versions.node}`;
}

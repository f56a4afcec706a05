import type { SourceFile } from 'typescript';
import { afterAll, describe, expect, it } from 'vitest';
import { typeErrors } from '../docs/testing/typecheck.js';
import { comparison, readReport } from './testing/api-report.js';
import { asProgram, releases } from './testing/releases.js';

const parsed = new Map<string, SourceFile | undefined>();
afterAll(() => parsed.clear());

/** The checks that fail, when each report's declarations are held against `current`. */
function breaks(reports: readonly (ReturnType<typeof readReport> & { current: string })[]) {
  const declarations = reports.map(({ declarations: code }) => ({ language: 'd.ts', code }));
  const checks = reports.map(({ current, exports }, at) => ({
    language: 'ts',
    code: comparison(`./block-${at}.js`, current, exports),
  }));
  const errors = typeErrors([...declarations, ...checks], parsed).slice(reports.length);
  return errors.flatMap((list, at) =>
    list.map((error) => {
      const check = checks[at]!.code.split('\n')[Number(/\d+/.exec(error)) - 1];
      return `${reports[at]!.current}: ${check} ${error}`;
    }),
  );
}

describe.each(releases)('the exports of $commit', ({ filesIn }) => {
  const reports = filesIn('api').map(readReport);

  it.each(reports)('are all in $specifier when it runs', async ({ specifier, exports }) => {
    const values = exports.filter(({ isValue }) => isValue).map(({ name }) => name);
    expect(values).not.toEqual([]);
    expect(Object.keys(await import(specifier))).toEqual(expect.arrayContaining(values));
  });

  it('keep their types', () => {
    expect(breaks(reports.map((report) => ({ ...report, current: report.specifier })))).toEqual([]);
  });
});

// Not beside their runs, since the compiler has the packages loaded here.
it.each(releases)('the programs in the manual of $commit compile', ({ filesIn }) => {
  const sources = [...filesIn('programs'), ...filesIn('typed-programs')]
    .map(asProgram)
    .filter(({ language }) => language === 'ts');
  const errors = typeErrors(sources, parsed);
  expect(errors.flatMap((list, at) => list.map((e) => `${sources[at]!.name}, ${e}`))).toEqual([]);
});

it('the comparison finds a lost name, a lost key, a new demand and a changed result', () => {
  const text = `## API Report File for "@netloom/core"
\`\`\`ts
export function gone(): void;
export function messageOf(error: unknown): number;
export function isRecord(value: unknown): boolean;
export interface SourceFile { name: string; }
export interface SourceLocation { file: string; line: number; column: number; lost?: string; }
\`\`\``;
  const report = readReport({ name: 'core.api.md', text });
  expect(breaks([{ ...report, current: '@netloom/core' }])).toEqual([
    expect.stringContaining('now.gone'),
    expect.stringContaining('now.messageOf'),
    expect.stringContaining('of<then.SourceFile>()'),
    expect.stringContaining('of<keyof then.SourceLocation>()'),
  ]);
});

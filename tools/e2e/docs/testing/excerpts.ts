const GAP = /^\s*(\/\/ |# )?\.\.\.\s*$/;

/** The first run of lines in `excerpt` that `file` lacks, or has only before the previous run. */
export function missingFrom(file: string, excerpt: string): string | undefined {
  const lines = file.split('\n');
  let from = 0;
  for (const run of runsOf(excerpt)) {
    const expected = dedent(run);
    const start = lines.findIndex(
      (_, index) => index >= from && dedent(lines.slice(index, index + run.length)) === expected,
    );
    if (start < 0) return run.join('\n');
    from = start + run.length;
  }
  return undefined;
}

function runsOf(excerpt: string): string[][] {
  const runs: string[][] = [[]];
  for (const line of excerpt.split('\n')) {
    if (GAP.test(line)) runs.push([]);
    else runs.at(-1)!.push(line);
  }
  return runs.filter((run) => run.some((line) => line.trim() !== ''));
}

function dedent(lines: readonly string[]): string {
  const indent = Math.min(...lines.map((line) => line.search(/\S/)).filter((at) => at >= 0));
  return lines.map((line) => line.slice(indent)).join('\n');
}

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    /** For what is built once, and used by several files of a run. */
    runFolder: string;
  }
}

export default function setup(project: TestProject): void {
  const folder = mkdtempSync(join(tmpdir(), 'netloom-tests-'));
  // Ctrl-C skips a teardown function.
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  project.provide('runFolder', folder);
  project.onTestsRerun(() => {
    rmSync(folder, { recursive: true });
    mkdirSync(folder);
  });
}

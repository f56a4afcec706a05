// The main tests' files share a process and its modules, since loading those and warming them up
// costs more than most files' tests. No file leaves a stub or a mock behind.
import { readFileSync } from 'node:fs';
import { afterAll, expect, vi } from 'vitest';

// A mock reaches only the modules that are loaded after it, and stays in them.
const mocksModules = readFileSync(expect.getState().testPath!, 'utf8').includes('vi.mock(');
if (mocksModules) vi.resetModules();

afterAll(() => {
  if (mocksModules) vi.resetModules();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  vi.useRealTimers();
});

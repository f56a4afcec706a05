import { fileURLToPath } from 'node:url';
import { defineConfig, type TestProjectConfiguration } from 'vitest/config';
import tsconfig from './tsconfig.json' with { type: 'json' };
import { skipWithoutData } from './tools/test-support/skip-without-data.js';
import { SlowFirst } from './tools/test-support/slow-first.js';

const fileAt = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// Our packages load from source, by the same names as in the compiler. The first match wins.
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path = '']]) => ({
  find: new RegExp(`^${name.replace('*', '([^/]+)')}$`),
  replacement: fileAt(path.replace('*', '$1')),
}));
const ignored = ['**/node_modules/**', '**/dist/**'];

/** A project whose files share each worker's process, and its API server. */
function sharingServers(
  name: string,
  files: string,
  ...exclude: string[]
): TestProjectConfiguration {
  const replacement = fileAt('packages/control-plane/src/testing/borrowing-entry.ts');
  return {
    extends: true,
    resolve: { alias: [{ find: /^@netloom\/control-plane$/, replacement }] },
    test: {
      name,
      include: [`{packages,tools}/**/${files}.test.ts`],
      exclude: [...ignored, ...exclude],
      isolate: false,
      // These wait for servers and timers so much that two workers leave two cores half idle.
      maxWorkers: 4,
      sequence: { groupOrder: 1 },
      // A larger young generation saves a tenth of the CPU.
      execArgv: ['--max-semi-space-size=64'],
      globalSetup: 'tools/test-support/run-folder.ts',
      setupFiles: 'tools/test-support/fresh-file.ts',
    },
  };
}

export default defineConfig({
  resolve: { alias },
  test: {
    testTimeout: 120_000,
    // The first control plane may have to download its binaries.
    hookTimeout: 300_000,
    // The default of a second is too short on a busy machine.
    expect: { poll: { timeout: 20_000 } },
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    projects: [
      sharingServers('main', '*', '**/*.{guest,install,kops,lab,migrations,slow}.test.ts'),
      sharingServers('slow', '*.slow'),
      {
        extends: true,
        test: {
          name: 'install',
          include: ['{packages,tools}/**/*.install.test.ts'],
          exclude: ignored,
          globalSetup: 'tools/release/testing/install-setup.ts',
          testTimeout: 300_000,
        },
      },
      {
        extends: true,
        plugins: [skipWithoutData],
        test: { name: 'kops', include: ['{packages,tools}/**/*.kops.test.ts'], exclude: ignored },
      },
      ...['lab', 'migrations'].map((name) => ({
        extends: true as const,
        test: {
          name,
          include: [`{packages,tools}/**/*.${name}.test.ts`],
          exclude: ignored,
          globalSetup: 'tools/e2e/testing/lab/setup.ts',
          // One lab keeps two cores busy, so each runs alone, after any other project.
          maxWorkers: 1,
          sequence: { groupOrder: 2 },
          testTimeout: 180_000,
          expect: { poll: { timeout: 60_000, interval: 300 } },
        },
      })),
      {
        extends: true,
        test: {
          name: 'guest',
          include: ['{packages,tools}/**/*.guest.test.ts'],
          exclude: ignored,
          globalSetup: 'tools/e2e/testing/guest/setup.ts',
          maxWorkers: 1,
          sequence: { groupOrder: 3 },
          // Everything in an emulated machine takes ten to thirty times as long.
          testTimeout: 1_200_000,
          hookTimeout: 900_000,
          expect: { poll: { timeout: 120_000, interval: 2000 } },
        },
      },
    ],
  },
});

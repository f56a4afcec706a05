import { execFileSync } from 'node:child_process';
import { copyFile, mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './workspace.js';

/** Node looks for this mark in its own file, to learn whether a program has been added. */
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const POSTJECT = createRequire(import.meta.url).resolve('postject/dist/cli.js');

/** Writes the CLI and a copy of the running Node as one file. */
export async function buildExecutable(file: string): Promise<void> {
  if (process.platform !== 'linux') throw new Error('The executable can be built only on Linux.');
  await mkdir(dirname(file), { recursive: true });
  const work = await mkdtemp(`${file}-`);
  const node = (...args: string[]): unknown =>
    execFileSync(process.execPath, args, { cwd: work, stdio: 'pipe' });
  try {
    await bundle(join(work, 'netloom.cjs'));
    // No code cache: with one, `import()` fails, and outside plugins with it.
    const config = { main: 'netloom.cjs', output: 'blob', disableExperimentalSEAWarning: true };
    await writeFile(join(work, 'sea.json'), JSON.stringify(config));
    node('--experimental-sea-config', 'sea.json');
    await copyFile(process.execPath, join(work, 'netloom'));
    node(POSTJECT, 'netloom', 'NODE_SEA_BLOB', 'blob', '--sentinel-fuse', FUSE);
    await rename(join(work, 'netloom'), file);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

/** Node runs only a single CommonJS script this way. */
async function bundle(outfile: string): Promise<void> {
  await build({
    entryPoints: [join(ROOT, 'packages/cli/src/main.ts')],
    absWorkingDir: ROOT,
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    define: { 'import.meta.url': 'executableUrl' },
    banner: {
      js: `'use strict'; const executableUrl = require('node:url').pathToFileURL(process.execPath).href;`,
    },
  });
}

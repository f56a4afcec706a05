import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { cacheDirectory } from '@netloom/control-plane/testing';
import { build, type Plugin } from 'esbuild';
import { ROOT } from '../../testing/cli.js';

const CNI_BINARIES = ['bridge', 'host-local', 'loopback', 'portmap', 'bandwidth', 'ptp'];
const GUARD = pathToFileURL(join(import.meta.dirname, 'loopback-only.mjs')).href;
const ROOTED_HOST = join(import.meta.dirname, 'rooted-host.ts');

const rootedHost: Plugin = {
  name: 'rooted-host',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^@netloom\/host$/ }, ({ importer }) =>
      importer === ROOTED_HOST ? undefined : { path: ROOTED_HOST },
    ),
};

interface Source {
  readonly language: string;
  readonly code: string;
}

/**
 * Bundles from the packages' sources, so that no build is needed and none that is stale can be used.
 * One pass serves all, since reading the packages is the slow part. Returns each one's program.
 */
export async function bundle(sources: readonly Source[], parent: string): Promise<string[]> {
  const outdir = mkdtempSync(join(parent, 'programs-'));
  const names = sources.map((_, at) => `block-${at}`);
  const blocks: Plugin = {
    name: 'blocks',
    setup(bundler) {
      bundler.onResolve({ filter: /^block-\d+$/ }, ({ path }) => ({ path, namespace: 'docs' }));
      bundler.onLoad({ filter: /./, namespace: 'docs' }, ({ path }) => {
        const { language, code } = sources[names.indexOf(path)]!;
        return { contents: code, loader: language === 'ts' ? 'ts' : 'js', resolveDir: ROOT };
      });
    },
  };
  await build({
    entryPoints: names,
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    tsconfig: join(ROOT, 'tsconfig.json'),
    plugins: [blocks, rootedHost],
    banner: { js: 'const require = process.getBuiltinModule;' },
    logLevel: 'silent',
  });
  return names.map((name) => join(outdir, `${name}.mjs`));
}

/** Runs it as a process of its own. Resolves to its output, and rejects unless it exits with 0. */
export async function runProgram(program: string, kubeconfig: string): Promise<string> {
  const folder = addSampleFiles(mkdtempSync(`${program}-`));
  // Nothing else is inherited: no credentials, no proxy and no home.
  const env = {
    HOME: folder,
    TMPDIR: tmpdir(),
    PATH: process.env.PATH,
    KUBECONFIG: kubeconfig,
    KUBEBUILDER_ASSETS: process.env.KUBEBUILDER_ASSETS,
    NETLOOM_CACHE_DIR: cacheDirectory(process.env),
  };
  const options = { cwd: folder, env, timeout: 150_000, maxBuffer: 2 ** 26 };
  return (await promisify(execFile)(process.execPath, ['--import', GUARD, program], options))
    .stdout;
}

/** CONTRIBUTING.md lists these for the authors of pages. */
function addSampleFiles(folder: string): string {
  copyFileSync(join(ROOT, 'examples/weave.yaml'), join(folder, 'cluster.yaml'));
  mkdirSync(join(folder, 'image'));
  mkdirSync(join(folder, 'cni-plugins'));
  for (const name of CNI_BINARIES) {
    writeFileSync(join(folder, 'cni-plugins', name), '#!/bin/sh\n', { mode: 0o755 });
  }
  return folder;
}

import { isDeepStrictEqual } from 'node:util';
import { NetloomError, type Diagnostic } from '@netloom/core';
import { runProgram } from '@netloom/io/process';
import { count } from '../../../output/text.js';
import type { Invocation } from '../../command.js';
import { bump } from '../bump/index.js';
import { readPackage } from '../bump/package.js';
import { generate } from '../scaffold/generate.js';
import { readManifest } from '../scaffold/vendor/manifest.js';
import { rangeWarnings } from '../scaffold/pod-range.js';
import {
  objectsOf,
  readUpstream,
  UPSTREAM_FILE,
  writeUpstream,
} from '../scaffold/vendor/upstream.js';
import type { Upstream } from '../scaffold/vendor/upstream.js';
import { vendorObjects, vendorObjectsWithHooks } from '../scaffold/vendor/vendor.js';
import { formatReport, type Report } from './format.js';
import { readAgent, readNames, readSources, readText, writeMerge } from './package-files.js';
import { mergeFiles, nextUpstream, pathsOf } from './plan.js';

interface Flags {
  readonly from: string;
  readonly base?: string;
  readonly note?: string;
  readonly dir?: string;
  readonly bump: boolean;
}

const AGAIN = 'run the same command again to bump the plugin.';

export async function reimport(invocation: Invocation<Flags>): Promise<number> {
  const { flags, io, output } = invocation;
  const { directory } = readPackage(flags.dir ?? '.');
  const base = await baseOf(invocation, directory);
  const { objects, warnings } = vendorObjects(await readManifest(flags.from, io));
  const { next, changes } = nextUpstream(base, objects);
  const current = await readSources(directory, pathsOf(base, next));
  const { files, conflicts } = mergeFiles(base, next, current);
  io.signal.throwIfAborted();
  await writeMerge(directory, files, writeUpstream(next));

  output.diagnose([...warnings, ...newRanges(base, next)]);
  const report: Report = {
    version: { from: base.version, to: next.version },
    objects: changes,
    merged: files.filter(({ text }) => text !== undefined).map(({ path }) => path),
    removed: files.filter(({ text }) => text === undefined).map(({ path }) => path),
    conflicts,
  };
  output.show(report, () => formatReport(report));
  if (conflicts.length > 0) {
    const message = `The merge has ${count(conflicts.length, 'conflict')}. Everything else is merged.`;
    throw new NetloomError('merge-conflicts', message, {
      hint: `Each is marked with <<<<<<< and >>>>>>>, as git marks them. Resolve them, and ${AGAIN}`,
    });
  }
  if (!flags.bump) return 0;
  // With --plugin, the bump loads that file, and not the build.
  if (!flags.plugin?.length) await build(invocation, directory);
  const note = flags.note ?? `Update to upstream ${next.version}`;
  return bump({ ...invocation, flags: { plugin: flags.plugin, dir: directory, note } });
}

async function baseOf(
  { flags, io, output }: Invocation<Flags>,
  directory: string,
): Promise<Upstream> {
  const stored = await readText(directory, UPSTREAM_FILE);
  if (stored !== undefined) {
    // No error, so that the command that made the record can be repeated.
    if (flags.base) output.tell([[`--base was not used, since the plugin has ${UPSTREAM_FILE}.`]]);
    return readUpstream(stored);
  }
  const names = await readNames(directory);
  if (flags.base === undefined) {
    const message = `The plugin has no ${UPSTREAM_FILE}, so Netloom cannot tell your edits from upstream's.`;
    throw new NetloomError('upstream-missing', message, {
      hint: `Add --base with the manifest that the plugin was made from; that is needed only once. If there was none, run "netloom new ${names.kind} ${names.key} --from" for another folder, and move your edits there.`,
    });
  }
  if (flags.base === '-' && flags.from === '-') {
    throw new NetloomError('usage', '--base and --from cannot both read standard input.', {
      hint: 'Save one of the manifests to a file.',
    });
  }
  const objects = vendorObjectsWithHooks(await readManifest(flags.base, io));
  const agent = { function: '', container: await readAgent(directory) };
  const base = generate(names, objects, { upstream: { guarded: false, agent } });
  if (!(await readText(directory, 'src/options.ts'))?.includes(base.version)) {
    output.diagnose([
      {
        severity: 'warning',
        code: 'base-doubtful',
        message: `--base is the manifest of ${base.version}, which src/options.ts does not name.`,
        hint: `If the plugin was made from another release, the differences count as your edits. Undo the merge, delete ${UPSTREAM_FILE}, and name that release.`,
      },
    ]);
  }
  return base;
}

/** The author has seen the others before. */
function newRanges(base: Upstream, next: Upstream): Diagnostic[] {
  const seen = rangeWarnings(objectsOf(base), base.podRange);
  return rangeWarnings(objectsOf(next), next.podRange).filter(
    (warning) => !seen.some((old) => isDeepStrictEqual(old, warning)),
  );
}

async function build({ io, output }: Invocation, cwd: string): Promise<void> {
  output.progress('Building the plugin');
  const { status, error, tail } = await runProgram('npm', ['run', 'build', '--if-present'], {
    cwd,
    signal: io.signal,
    tailOnly: true,
  });
  io.signal.throwIfAborted();
  if (status === 0) return;
  output.tell(
    (error?.message ?? tail)
      .trim()
      .split('\n')
      .map((line) => [line]),
  );
  throw new NetloomError('build-failed', 'The merge is written, but "npm run build" failed.', {
    hint: `Install the plugin's dependencies or fix its source, and ${AGAIN}`,
  });
}

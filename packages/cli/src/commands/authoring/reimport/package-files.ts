import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isRecord, messageOf, NetloomError } from '@netloom/core';
import { codeOf } from '@netloom/io/errors';
import { parseJson } from '@netloom/io/json';
import { bytesToText } from '@netloom/io/text';
import { replaceFiles } from '../../files.js';
import { pluginNames, type PluginNames } from '../scaffold/names.js';
import { UPSTREAM_FILE } from '../scaffold/vendor/upstream.js';
import { MARKER } from './merge/index.js';
import type { FileChange } from './plan.js';

/** Undefined if there is no such file. A byte that is not text is refused, since a write would change it. */
export async function readText(directory: string, path: string): Promise<string | undefined> {
  try {
    return bytesToText(await readFile(join(directory, path)), { fatal: true });
  } catch (cause) {
    if (codeOf(cause) === 'ENOENT') return undefined;
    throw new NetloomError('file-unreadable', `Cannot read ${path}: ${messageOf(cause)}`, {
      hint: 'Nothing was written. It must be a UTF-8 file that you may read.',
      cause,
    });
  }
}

export async function readSources(
  directory: string,
  paths: readonly string[],
): Promise<Map<string, string | undefined>> {
  const sources = new Map<string, string | undefined>();
  for (const path of paths) sources.set(path, await readText(directory, path));
  const open = paths.filter((path) => MARKER.test(sources.get(path) ?? ''));
  if (open.length === 0) return sources;
  throw new NetloomError('conflicts-open', `There are conflict markers in ${open.join(', ')}.`, {
    hint: 'Nothing was written. Resolve those conflicts, and run the command again.',
  });
}

/** The names of a scaffolded plugin, from those of its add-on. */
export async function readNames(directory: string): Promise<PluginNames> {
  const bumps = parseJson((await readText(directory, 'src/bumps.json')) ?? '');
  const [addon] = isRecord(bumps) ? Object.keys(bumps) : [];
  if (addon === undefined || (await readText(directory, 'src/objects/index.ts')) === undefined) {
    throw new NetloomError(
      'not-imported',
      `${directory} is not a plugin that "netloom new" wrote.`,
      {
        hint: 'It needs src/bumps.json and src/objects/index.ts.',
      },
    );
  }
  const key = addon.replace(/^networking\./, '');
  return pluginNames(key, key === addon ? 'addon' : 'cni');
}

/** The container that an earlier import took the version from. Empty if the source no longer says. */
export async function readAgent(directory: string): Promise<string> {
  const names = (await readText(directory, 'src/objects/names.ts')) ?? '';
  return /\bAGENT\s*=\s*['"]([\w-]+)/.exec(names)?.[1] ?? '';
}

/**
 * Each file is replaced whole, and the new base last. A run that is cut short thus leaves the old
 * base, against which the next run finds some of upstream's changes already made.
 */
export async function writeMerge(
  directory: string,
  files: readonly FileChange[],
  upstream: string,
): Promise<void> {
  const writes = files
    .toSorted((a, b) => Number(a.hasConflicts) - Number(b.hasConflicts))
    .flatMap(({ path, text }) => (text === undefined ? [] : { path: join(directory, path), text }));
  try {
    for (const { path } of writes) await mkdir(dirname(path), { recursive: true });
    await replaceFiles(writes);
    for (const { path, text } of files) if (text === undefined) await rm(join(directory, path));
    if ((await readText(directory, UPSTREAM_FILE)) === upstream) return;
    await replaceFiles([{ path: join(directory, UPSTREAM_FILE), text: upstream }]);
  } catch (cause) {
    throw new NetloomError('file-unwritable', `Cannot write the merge: ${messageOf(cause)}`, {
      hint: 'None of your edits is lost. Fix that, and run the command again.',
      cause,
    });
  }
}

// Finds and parses clouds.yaml and its two companions.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseYaml, type YamlDocument } from '@netloom/core/cloud';
import { readNamedFile, type Report, type Setting } from '../model/index.js';
import type { Environment } from './layers.js';

/** Where the OpenStack SDK looks. */
export function standardFolders({ XDG_CONFIG_HOME, HOME }: Environment): string[] {
  const own = XDG_CONFIG_HOME || (HOME && join(HOME, '.config'));
  return ['.', ...(own ? [join(own, 'openstack')] : []), '/etc/openstack'];
}

/** Upstream passes over a named file that is absent. */
export function findClouds(
  { file, folders }: { file?: Setting; folders: readonly string[] },
  report: Report,
): Setting | undefined {
  if (file && !isAbsent(file.value)) return file;
  const found = findYaml('clouds', folders);
  if (file && found) {
    const message = `This file does not exist, so ${found.value} is read.`;
    const note = { code: 'adjusted-value', message, hint: 'Correct the path, or remove it.' };
    report.warn(file, note, { login: true });
  }
  return found ?? file;
}

/** A file that cannot be looked at, as in a folder that is closed to us, may well exist. */
function isAbsent(path: string): boolean {
  try {
    return !statSync(path, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}

export function findYaml(stem: string, folders: readonly string[]): Setting | undefined {
  const value = ['yaml', 'yml']
    .flatMap((extension) => folders.map((folder) => join(folder, `${stem}.${extension}`)))
    .find((path) => existsSync(path));
  return value === undefined ? undefined : { field: `${stem}.yaml`, value };
}

/** An empty file gives no document. */
export async function readYaml(
  path: Setting | undefined,
  report: Report,
): Promise<YamlDocument | undefined> {
  const text = path && (await readNamedFile(path, report));
  if (!path || text === undefined) return undefined;
  const [document, second] = report.attempt(() => parseYaml(path.value, text)) ?? [];
  if (second) {
    const message = 'A second YAML document starts here, and is ignored.';
    const hint = 'Put all entries under one "clouds" key.';
    report.warn({ location: second.locate([]) }, { code: 'ignored-value', message, hint });
  }
  return document;
}

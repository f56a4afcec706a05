import { dirname } from 'node:path';
import { createRegistry, NetloomError, type Plugin, type Registry } from '@netloom/core';
import type { Output } from '../output/output.js';
import { BUNDLED } from './built-in.js';
import type { PluginRequest } from './import.js';
import { listedPlugins } from './listed.js';
import { summaryOf, type LoadedPlugin, type PluginSummary } from './origin.js';

interface PluginFlag {
  readonly plugin?: readonly string[];
}

export const BUILT_IN: readonly Plugin[] = BUNDLED.map(({ plugin }) => plugin);

/** Reports the plugins' warnings at once, as the command may read no file, or fail over one. */
export async function loadRegistry(
  flags: PluginFlag,
  output: Pick<Output, 'diagnose'>,
): Promise<Registry> {
  const registry = registryOf(await loadPlugins(flags));
  output.diagnose(registry.warnings ?? []);
  return registry;
}

const loadedFor = new WeakMap<PluginFlag, readonly LoadedPlugin[]>();

/** The built-in plugins, those that the nearest `package.json` lists, and those of `--plugin`. A command loads them once. */
export async function loadPlugins(flags: PluginFlag): Promise<readonly LoadedPlugin[]> {
  const loaded = loadedFor.get(flags) ?? (await findPlugins(flags.plugin ?? []));
  loadedFor.set(flags, loaded);
  return loaded;
}

async function findPlugins(named: readonly string[]): Promise<readonly LoadedPlugin[]> {
  const directory = process.cwd();
  const requests = [...listed(directory, named), ...named.map((module) => ({ module, directory }))];
  if (requests.length === 0) return BUNDLED;
  const { withRequested } = await import('./import.js');
  return withRequested(BUNDLED, requests);
}

export function registryOf(loaded: readonly LoadedPlugin[]): Registry {
  const registry = createRegistry(loaded.map(({ plugin }) => plugin));
  const warnings = [...(registry.warnings ?? []), ...loaded.flatMap(({ warnings }) => warnings)];
  return { ...registry, warnings };
}

/** The plugins that take the place of built-in ones, which a plan names. */
export async function loadReplacements(flags: PluginFlag): Promise<PluginSummary[]> {
  return (await loadPlugins(flags)).filter(({ replaces }) => replaces.length > 0).map(summaryOf);
}

function listed(directory: string, named: readonly string[]): PluginRequest[] {
  const list = listedPlugins(directory);
  if (!list) return [];
  const { file, modules, trusted } = list;
  if (trusted) return modules.map((module) => ({ module, directory: dirname(file), list: file }));
  // To go on without them would drop their guards, so the operator has to choose.
  if (modules.length === 0 || named.length > 0) return [];
  throw new NetloomError(
    'plugin-list-untrusted',
    `${file} lists plugins, but Netloom will not run them, because the file belongs to another user.`,
    { hint: 'Name the plugins that you trust with --plugin, or work in another folder.' },
  );
}

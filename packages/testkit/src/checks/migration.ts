import { posix } from 'node:path';
import { applyPatches, clusterFromSettings, messageOf, renderProvider } from '@netloom/core';
import type { CniPlugin, KubeObject } from '@netloom/core';
import type { PluginUnderTest } from '../plugin-under-test.js';

const STAGING_FOLDER = '/staged';
/** With fewer fixed characters, a pattern would fit what others have made. */
const LEAST_FIXED = 3;
const SHARED_FOLDER = /^\/((etc|opt)\/cni\/[^/]+|var\/(lib|log|run))$/;

/** Netloom deletes what fits these names, on every node and unattended. */
export function checkLeftovers({ samples }: PluginUnderTest, plugin: CniPlugin): string[] {
  const { routes, configMaps, remains, files = [], ...names } = plugin.leftovers ?? {};
  const patterns = Object.values(names).flat();
  const configs = samples.flatMap(
    ([, settings]) => clusterFromSettings(plugin, settings).traits?.cniConfigFile ?? [],
  );
  return [
    ...[...patterns.filter(isTooWide), ...files.filter(fitsOthersFiles)].map(
      (pattern) => `The leftover "${pattern}" is too wide.`,
    ),
    ...files
      .filter((path) => !/^(\/[^*/]+){2,}\/[^/]+$/.test(path))
      .map(
        (path) =>
          `The leftover "${path}" must be an absolute path of the provider's own, with * in its last part only.`,
      ),
    ...[...new Set(configs)]
      .filter((name) => !files.includes(`/etc/cni/net.d/${name}`))
      .map((name) => `leftovers.files lacks /etc/cni/net.d/${name}.`),
  ];
}

function isTooWide(pattern: string): boolean {
  return pattern.replace(/[*\s]/g, '').length < LEAST_FIXED;
}

/** In a shared folder, a leading number or an extension does not show whose file it is. */
function fitsOthersFiles(path: string): boolean {
  const { dir, name } = posix.parse(path);
  return path.includes('*') && SHARED_FOLDER.test(dir) && isTooWide(name.replace(/^\d+-?/, ''));
}

/** A new CNI that wrote its config to the usual place would take over every node at once. */
export function checkCoexistence({ samples }: PluginUnderTest, plugin: CniPlugin): string[] {
  const { coexistence = {}, leftovers } = plugin;
  const problems = samples.flatMap(([name, settings]) => {
    if (plugin.addons?.some(({ inputs }) => hasInputs(inputs, plugin, settings))) return [];
    const objects = renderProvider(plugin, settings);
    if (objects.length === 0 || coexistence.obstacles?.(objects).length) return [];
    try {
      const patches = coexistence.patches?.(objects, STAGING_FOLDER) ?? [];
      const patched = objects.map((object) => applyPatches(object, patches));
      return patched.some(stagesConfig)
        ? []
        : [`With the sample ${name}, no pod mounts /etc/cni/net.d or the staging folder.`];
    } catch (error) {
      return [`With the sample ${name}: ${messageOf(error)}`];
    }
  });
  return [
    ...problems,
    ...(leftovers
      ? []
      : ['The plugin declares coexistence but no leftovers. Declare what it leaves on a node.']),
  ];
}

function hasInputs(
  inputs: NonNullable<CniPlugin['addons']>[number]['inputs'],
  plugin: CniPlugin,
  settings: PluginUnderTest['samples'][number][1],
): boolean {
  const options = clusterFromSettings(plugin, settings).networking?.options;
  return Object.keys(inputs?.(options) ?? {}).length > 0;
}

function stagesConfig(object: KubeObject): boolean {
  // A migration takes a folder with or without its last slash.
  const text = JSON.stringify(object).replaceAll('/"', '"');
  return ['/etc/cni/net.d', STAGING_FOLDER].some((path) => text.includes(`"path":"${path}"`));
}

import { matchIgnoringCase, NetloomError, valueAt, type Diagnostic } from '../base/index.js';
import type { AddonDefinition, AddonPlugin, CloudPlugin, CniPlugin } from '../contract/index.js';
import { CONTRACT_VERSION } from '../contract/plugin.js';
import { NETLOOM_SETTINGS, NETWORKING_SETTINGS, OPTIONS_PLACE } from '../schema/cluster-fields.js';
import { checkShape } from './shape.js';

export type Plugin<Input = unknown> = CniPlugin<Input, unknown> | CloudPlugin<Input, unknown>;

/** `Plugin` stays a CNI or a cloud, since programs tell those two apart by elimination. */
export type AnyPlugin<Input = unknown> = Plugin<Input> | AddonPlugin<Input, unknown>;

/** The loaded plugins, and their add-ons by name. */
export interface Registry {
  readonly cnis: readonly CniPlugin[];
  /** By name or alias. */
  cni(name: string): CniPlugin | undefined;
  readonly clouds: readonly CloudPlugin[];
  cloud(name: string): CloudPlugin | undefined;
  readonly addonPlugins?: readonly AddonPlugin[];
  addon(name: string): AddonDefinition | undefined;
  /** About the plugins themselves. They join the warnings of each file that is read with them. */
  readonly warnings?: readonly Diagnostic[];
}

/** Throws `plugin-too-new`, `plugin-malformed` or `plugin-clash`. */
export function createRegistry(plugins: readonly AnyPlugin[]): Registry {
  const all = [...new Set(plugins)];
  const warnings = all.flatMap(checkPlugin);
  const cnis = all.filter((plugin) => plugin.kind === 'cni');
  const clouds = all.filter((plugin) => plugin.kind === 'cloud');
  const addonPlugins = all.filter((plugin) => plugin.kind === 'addon');
  checkClashes(cnis, 'provider name', keysOf);
  checkClashes(clouds, 'cloud name', keysOf);
  checkClashes(addonPlugins, 'key under spec.netloom.addons', keysOf);
  checkClashes(all, 'add-on name', addonNamesOf);
  const addons = all.flatMap((plugin): readonly AddonDefinition[] => plugin.addons ?? []);
  return {
    cnis,
    cni: (name) => cnis.find((cni) => keysOf(cni).includes(name)),
    clouds,
    cloud: (name) => clouds.find((cloud) => cloud.name.toLowerCase() === name.toLowerCase()),
    addonPlugins,
    addon: (name) => addons.find((addon) => addon.name === name),
    warnings,
  };
}

function keysOf(plugin: AnyPlugin): string[] {
  return [plugin.name, ...((plugin.kind === 'cni' && plugin.aliases) || [])];
}

function addonNamesOf({ addons = [] }: AnyPlugin): string[] {
  return addons.map(({ name }) => name);
}

/** Throws what is wrong with the plugin, or gives the warnings about it. */
function checkPlugin(plugin: AnyPlugin): Diagnostic[] {
  const [name, contract] = [valueAt(plugin, 'name'), valueAt(plugin, 'contract')];
  const subject =
    typeof name === 'string' ? `Plugin ${JSON.stringify(name)}` : 'A plugin without a name';
  // Before its shape, which a later contract may define otherwise.
  if (typeof contract === 'number' && contract > CONTRACT_VERSION) {
    throw new NetloomError(
      'plugin-too-new',
      `${subject} needs plugin contract ${contract}; this Netloom has contract ${CONTRACT_VERSION}.`,
      { hint: 'Upgrade Netloom, or use an older release of the plugin.' },
    );
  }
  const { problems, warnings } = checkShape(plugin);
  if (problems.length === 0) problems.push(...namingProblems(plugin));
  if (problems.length === 0) return warnings;
  throw new NetloomError('plugin-malformed', `${subject} is malformed: ${problems.join('; ')}.`, {
    hint: 'A plugin is what defineCni(), defineCloud() or defineAddon() returns. Report this to its authors.',
  });
}

function namingProblems(plugin: AnyPlugin): string[] {
  const settings = {
    cni: NETWORKING_SETTINGS,
    cloud: { ...NETLOOM_SETTINGS, addons: {} },
    addon: {},
  }[plugin.kind];
  const place = OPTIONS_PLACE[plugin.kind].join('.');
  return [
    ...keysOf(plugin)
      .filter((key) => matchIgnoringCase(key, Object.keys(settings)))
      .map((key) => `"${key}" is a setting under ${place}, so it cannot name a provider`),
    ...addonNamesOf(plugin)
      .filter((name, index, names) => names.indexOf(name) < index)
      .map((name) => `it has two add-ons named "${name}"`),
  ];
}

/** Names that differ only in case clash too, since a cluster file may spell a key either way. */
function checkClashes(
  plugins: readonly AnyPlugin[],
  what: string,
  namesOf: (plugin: AnyPlugin) => readonly string[],
): void {
  plugins.forEach((plugin, index) => {
    for (const name of namesOf(plugin)) {
      const other = plugins.slice(0, index).find((one) => matchIgnoringCase(name, namesOf(one)));
      if (!other) continue;
      throw new NetloomError(
        'plugin-clash',
        `Plugins "${other.name}" and "${plugin.name}" both claim the ${what} "${name}".`,
        { hint: 'Load only one of them, or rename one.' },
      );
    }
  });
}

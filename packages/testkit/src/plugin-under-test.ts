import {
  buildChannel,
  buildNodeTasks,
  clusterFromSettings,
  createRegistry,
  messageOf,
  isNetloomError,
  type Channel,
  type CloudAddonSettings,
  type Cluster,
  type KubeObject,
  type NodeFacts,
  type AnyPlugin,
  type Registry,
} from '@netloom/core';

export interface CniSuiteOptions {
  /**
   * Values to try for an option, by its path, such as `ipam.mode`. Needed only where neither the
   * schema nor a sample offers one that is valid and has an effect.
   */
  readonly values?: Readonly<Record<string, readonly unknown[]>>;
  /** The content of each outside file that a sample or a value names, by its location. */
  readonly files?: Readonly<Record<string, Uint8Array>>;
  /** CRDs that the samples use, but that something else installs, such as cert-manager. */
  readonly crds?: readonly KubeObject[];
  /** Workloads whose selector changed on purpose, each with the revision that changed it. */
  readonly recreated?: Readonly<Record<string, number>>;
  /** Fails a CNI that ignores the pod range and has no trait to say why, even with no sign of a fixed range. */
  readonly strictPodRange?: boolean;
}

export type Settings = CloudAddonSettings<unknown>;

/** The plugin under test, and what its author has said about it. */
export interface PluginUnderTest extends CniSuiteOptions {
  readonly plugin: AnyPlugin;
  readonly registry: Registry;
  readonly samples: readonly (readonly [name: string, settings: Settings])[];
}

export function pluginUnderTest(plugin: AnyPlugin, options: CniSuiteOptions): PluginUnderTest {
  const samples = Object.entries({ default: {}, ...plugin.samples });
  return { ...options, plugin, registry: createRegistry([plugin]), samples };
}

export function channelOf({ registry, files = {} }: PluginUnderTest, cluster: Cluster): Channel {
  return buildChannel(cluster, registry, {
    async readInput(location) {
      const bytes = Object.hasOwn(files, location) ? files[location] : undefined;
      if (!bytes) throw new Error(`Give the content of "${location}" under "files".`);
      return { name: location, bytes };
    },
  });
}

const DISTRIBUTIONS = [
  { id: 'debian', version: '12' },
  { id: 'ubuntu', version: '24.04' },
  { id: 'flatcar', version: '4081.2.0' },
  { id: 'cos', version: '117' },
];

/** The kinds of machine that node builders are run for. */
export function machinesOf({ podCIDRs }: Cluster): NodeFacts[] {
  return DISTRIBUTIONS.flatMap((distribution) =>
    (['node', 'control-plane'] as const).flatMap((role) => [
      { role, distribution, podCIDRs, primaryAddress: '192.0.2.1' },
      { role, distribution, podCIDRs: [] },
    ]),
  );
}

/** All that a plugin makes of some settings, as plain JSON by the name of each part. */
export type Outcome = Readonly<Record<string, unknown>>;

/** Outside files stay unread. Which ones are asked for is part of the outcome. */
export async function outcomeOf(tested: PluginUnderTest, settings: Settings): Promise<Outcome> {
  const { plugin, registry } = tested;
  const cluster = clusterFromSettings(plugin, settings);
  const { entries, traits } = buildChannel(cluster, registry, { readInput: async () => undefined });
  const manifests = await Promise.all(entries.map((entry) => entry.load()));
  const { options } = cluster.networking ?? cluster.cloudPlugin ?? cluster.addonPlugins?.[0] ?? {};
  const parts = {
    inputs: entries.map(({ name }) => registry.addon(name)?.inputs?.(options)),
    'node tasks': machinesOf(cluster).map((node) => buildNodeTasks(cluster, registry, node)),
    traits,
    messages: cluster.warnings,
  };
  return {
    // Not as text, since the order of their keys reaches no manifest. A digest would cost far more.
    objects: JSON.parse(JSON.stringify(manifests.map((manifest) => manifest.objects()))),
    ...Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, JSON.stringify(part ?? null)]),
    ),
  };
}

export function describeError(error: unknown): string {
  return [messageOf(error), isNetloomError(error) && error.hint].filter(Boolean).join(' ');
}

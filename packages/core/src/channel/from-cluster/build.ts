import { once, onceEach } from '@netloom/io/memo';
import { digestOf, type Diagnostic, type KubeObject } from '../../base/index.js';
import type { Cluster } from '../../cluster/model/cluster.js';
import { addonPluginsOf, cloudOf, cniOf, traitsOf } from '../../cluster/selected.js';
import type { CniPlugin } from '../../contract/index.js';
import { warnOfUnpinned } from '../../overrides/images.js';
import { checkTargets, targets } from '../../overrides/patches.js';
import type { Registry } from '../../plugins/registry.js';
import { sampleReleases } from '../../versions/range.js';
import { groupByName, rangeOf, variantsFor } from '../../versions/variants.js';
import { toYaml } from '../../yaml/write.js';
import type { Channel, ChannelEntry, Manifest } from '../model/channel.js';
import { DEFAULT_NAMESPACE } from '../model/channel.js';
import { assumedEndpointOf, usesHost, warnOfAssumedEndpoint } from './assumed-endpoint.js';
import { inputMissing, inputNotRead, parseInput } from './inputs.js';
import type { DeclaredInput, InputReader } from './inputs.js';
import { finishObjects } from './objects.js';
import { warnOfOverridden } from './overridden.js';
import { pluginVariants, type PluginVariant } from './plugin-variants.js';

export interface BuildChannelOptions {
  /** Needed only where the provider's options name an outside file. */
  readonly readInput?: InputReader;
}

interface Built {
  readonly objects: readonly KubeObject[];
  readonly unread: readonly Diagnostic[];
}

type Builder = (variant: PluginVariant) => Promise<Built>;

/**
 * One entry for each variant of the provider's add-ons, then of the cloud's, and then of the others.
 * No input is read, and no builder runs, until its entry is loaded.
 */
export function buildChannel(
  cluster: Cluster,
  registry: Registry,
  { readInput }: BuildChannelOptions = {},
): Channel {
  const plugin = cniOf(cluster, registry);
  const plugins = [plugin, cloudOf(cluster, registry), ...addonPluginsOf(cluster, registry)];
  const variants = plugins.flatMap((one) => (one ? pluginVariants(one, cluster) : []));
  if (variants.length === 0) checkTargets(cluster.patches, []);

  const traits = plugin && traitsOf(cluster, registry);
  const onNodes = traits?.nodesUseApiEndpoint ? assumedEndpointOf(cluster) : undefined;
  const build = createBuilder(readInput);
  const entries = variants.map((variant): ChannelEntry => {
    const { name, id, kubernetes, addon, role, selector } = variant;
    const version = variant.version();
    return {
      name,
      role,
      namespace: DEFAULT_NAMESPACE,
      id,
      ...(version && { version }),
      ...(kubernetes && { kubernetes }),
      selector,
      ...(addon.needsRollingUpdate && { needsRollingUpdate: addon.needsRollingUpdate }),
      needsPKI: variant.needsPKI(),
      prune: [],
      bumps: addon.bumps,
      load: once(async () =>
        buildManifest(variant, variants, cluster, build, role === 'cni' ? { plugin, onNodes } : {}),
      ),
    };
  });
  return {
    source: `cluster:${cluster.name}`,
    warnings: [
      ...cluster.warnings,
      ...warnOfAssumedEndpoint(onNodes, `On each node, ${plugin?.name}`),
    ],
    registry,
    cluster,
    entries,
    ...(plugin && { traits }),
  };
}

function createBuilder(readInput: InputReader | undefined): Builder {
  const read = onceEach(async (declared: DeclaredInput) => {
    if (!readInput) throw inputMissing(declared, 'Pass readInput to buildChannel.');
    const file = await readInput(declared.input.location);
    return file && parseInput(declared, file);
  });
  return onceEach(async (variant: PluginVariant) => {
    const inputs: Record<string, readonly KubeObject[] | undefined> = {};
    for (const declared of variant.inputs) inputs[declared.name] = await read(declared);
    const unread = variant.inputs.filter(({ name }) => !inputs[name]).map(inputNotRead);
    return { objects: variant.build(inputs), unread };
  });
}

async function buildManifest(
  variant: PluginVariant,
  all: readonly PluginVariant[],
  cluster: Cluster,
  build: Builder,
  { plugin, onNodes }: { plugin?: CniPlugin; onNodes?: Manifest['assumedEndpoint'] },
): Promise<Manifest> {
  const own = await build(variant);
  if (!cluster.patches.every((patch) => own.objects.some((object) => targets(patch, object)))) {
    const whole = [own, ...(await Promise.all(companionsOf(variant, all).map(build)))];
    // A patch may be meant for an object in a file that was not read.
    if (whole.every(({ unread }) => unread.length === 0)) checkTargets(cluster.patches, whole);
  }
  const objects = finishObjects(own.objects, variant, cluster);
  const assumed = assumedEndpointOf(cluster);
  const inObjects = assumed && usesHost(objects, assumed.host) ? assumed : undefined;
  const assumedEndpoint = inObjects ?? onNodes;
  // Writing YAML costs more than building, and not every caller needs it.
  const text = once(() => toYaml(objects));
  const digest = once(() => digestOf(text()));
  return {
    get text() {
      return text();
    },
    get digest() {
      return digest();
    },
    warnings: [
      ...own.unread,
      ...warnOfOverridden(plugin, cluster, own.objects, objects),
      ...(cluster.pinnedImages || variant.isPinned() ? warnOfUnpinned(variant.name, objects) : []),
      ...warnOfAssumedEndpoint(inObjects, `The pods of ${variant.name}`),
    ],
    ...(assumedEndpoint && { assumedEndpoint }),
    objects: () => objects,
  };
}

/** The variants that some version of Kubernetes installs together with this one. */
function companionsOf(variant: PluginVariant, all: readonly PluginVariant[]): PluginVariant[] {
  const addons = [...groupByName(all).values()];
  const selections = sampleReleases(all.map(rangeOf)).map((release) =>
    addons.flatMap((variants) => variantsFor(variants, release).slice(-1)),
  );
  return [...new Set(selections.filter((selection) => selection.includes(variant)).flat())];
}

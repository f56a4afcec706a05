import { describeObject, identityOf, identityProblem, type KubeObject } from '../../base/index.js';
import type { Cluster } from '../../cluster/model/cluster.js';
import { applyImageSettings } from '../../overrides/images.js';
import { applyPatches, isDeleted } from '../../overrides/patches.js';
import { callPlugin, pluginFault } from '../../plugins/call.js';
import type { ChannelEntry } from '../model/channel.js';

/** The labels that tell one add-on's objects from all others. */
export function ownerLabels(addon: string): Record<string, string> {
  return { 'addon.kops.k8s.io/name': addon, 'app.kubernetes.io/managed-by': 'netloom' };
}

/** What a builder returns, checked, as plain JSON that shares nothing with the plugin. */
export function buildObjects(plugin: string, id: string, build: () => unknown): KubeObject[] {
  const variant = `variant "${id}"`;
  const built = callPlugin(plugin, `build ${variant}`, (): unknown =>
    JSON.parse(JSON.stringify(build(), asJson) ?? 'null'),
  );
  if (!Array.isArray(built)) throw pluginFault(plugin, `built no list of objects for ${variant}.`);

  const seen = new Set<string>();
  return built.map((value: unknown, index) => {
    const problem = identityProblem(value);
    if (problem) throw pluginFault(plugin, `built ${variant}, whose object ${index} ${problem}.`);
    const object = value as KubeObject;
    if (seen.has(identityOf(object))) {
      throw pluginFault(plugin, `built ${describeObject(object)} twice in ${variant}.`);
    }
    seen.add(identityOf(object));
    return object;
  });
}

// Left alone, JSON would turn each of these into a null, which the API server reads as "unset".
function asJson(key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new Error(`field "${key}" is ${value}`);
  }
  return Array.isArray(value) ? value.filter((item) => item !== undefined) : value;
}

/** Patches, then images, then labels: a patch's images are rewritten too, and the labels always hold. */
export function finishObjects(
  built: readonly KubeObject[],
  { name, selector }: Pick<ChannelEntry, 'name' | 'selector'>,
  cluster: Cluster,
): KubeObject[] {
  const kept = built.filter((object) => !isDeleted(object, cluster.patches));
  return kept.map((original) => {
    const object = applyImageSettings(applyPatches(original, cluster.patches), cluster);
    // Never on a pod template, where a new label restarts pods, or a selector, which cannot change.
    const labels = { ...object.metadata.labels, ...ownerLabels(name), ...selector };
    return { ...object, metadata: { ...object.metadata, labels } };
  });
}

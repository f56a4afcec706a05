import { isDeepStrictEqual } from 'node:util';
import { importCluster } from '@netloom/addons';
import {
  clusterFromSettings,
  isCreateOnly,
  parseQuantity,
  readCluster,
  renderChannel,
} from '@netloom/core';
import type { Cluster, KubeObject } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { channelOf, type PluginUnderTest, type Settings } from '../plugin-under-test.js';

/** Imports the sample that is installed. What an option set has to come back as an option, not as a patch. */
export async function checkImport(
  tested: PluginUnderTest,
  settings: Settings,
  kube: Kube,
): Promise<string[]> {
  const { plugin, registry } = tested;
  const { text } = await importCluster(kube, { registry, provider: plugin.name });
  const imported = readCluster({ name: 'imported', bytes: Buffer.from(text) }, registry);
  const kubernetesVersion = await kube.version();
  // Objects do not show where a CRD came from.
  const objectsOf = async (cluster: Cluster): Promise<KubeObject[]> =>
    (await renderChannel(channelOf(tested, cluster), { kubernetesVersion })).addons
      .flatMap(({ manifest }) => manifest.objects())
      .filter((object) => !isCreateOnly(object) && object.kind !== 'CustomResourceDefinition')
      .map((object) => JSON.parse(JSON.stringify(object, asAmount)) as KubeObject);
  const [before, after] = await Promise.all(
    [clusterFromSettings(plugin, settings), imported].map(objectsOf),
  );
  const changed = (before ?? [])
    .filter((object) => !after?.some((other) => isDeepStrictEqual(object, other)))
    .map(({ kind, metadata }) => `once imported, it renders ${kind} ${metadata.name} differently.`);
  const setsOptionsAlone = !settings.patches && !settings.spec;
  const patched = (setsOptionsAlone ? imported.patches : []).map(
    ({ target, merge, json }) =>
      `importSettings misses a setting of ${target.kind} ${target.name}: ${JSON.stringify(merge ?? json)}`,
  );
  return [...changed, ...patched];
}

/** The server stores 0.5 as 500m. */
function asAmount(key: string, value: unknown): unknown {
  const isQuantity = typeof value === 'string' && (key === 'cpu' || key === 'memory');
  return isQuantity ? (parseQuantity(value) ?? value) : value;
}

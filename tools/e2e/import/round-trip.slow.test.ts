// Any valid options, applied and imported, render the same objects.
import { amazonVpc } from '@netloom/cni-amazonvpc';
import { calico } from '@netloom/cni-calico';
import { cilium } from '@netloom/cni-cilium';
import { flannel } from '@netloom/cni-flannel';
import { kindnet } from '@netloom/cni-kindnet';
import { kubeRouter } from '@netloom/cni-kube-router';
import { weave } from '@netloom/cni-weave';
import { importCluster } from '@netloom/addons';
import { buildChannel, clusterFromSettings, createRegistry, isCreateOnly } from '@netloom/core';
import { readCluster, renderChannel, valueAt, type Cluster, type CniPlugin } from '@netloom/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { useImport } from './testing/adopt.js';

const { cluster, clearFlannel } = useImport();
const RUNS = Number(process.env.NETLOOM_IMPORT_RUNS ?? 3);

const TEXTS = [
  '300m',
  '256Mi',
  '30s',
  'debug',
  'east',
  'registry.example.com/cni',
  '--log-level=info',
  'interface=eth.*',
];

interface Schema {
  type?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  minimum?: number;
  maximum?: number;
}

function valuesOf({
  type,
  enum: listed,
  anyOf,
  minimum = 1,
  maximum = 9000,
}: Schema): fc.Arbitrary<unknown> {
  if (listed) return fc.constantFrom(...listed);
  if (anyOf) return valuesOf(anyOf[0]!);
  if (type === 'boolean') return fc.boolean();
  if (type === 'integer') return fc.integer({ min: minimum, max: Math.min(maximum, 9000) });
  return fc.constantFrom(...TEXTS);
}

/** A sample, with each of some random options that keeps it valid. */
function clustersOf(plugin: CniPlugin): fc.Arbitrary<Cluster> {
  const schema = plugin.options['~standard'].jsonSchema.input({ target: 'draft-07' });
  const fields = Object.entries(schema.properties as Record<string, Schema>).filter(
    ([name, field]) => name !== 'version' && !valueAt(field, 'deprecated'),
  );
  const option = fc.oneof(...fields.map(([name, field]) => fc.record({ [name]: valuesOf(field) })));
  const samples = Object.values(plugin.samples ?? {}).filter(
    // One needs cert-manager, and the other cannot follow another sample's CRDs.
    ({ options }) => !/v3\.32|"metrics":\["dns"/.test(JSON.stringify(options ?? {})),
  );
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(option, { minLength: 4, maxLength: 12 }))
    .map(([sample, extras]) => {
      let options = (sample.options ?? {}) as object;
      const build = (all: object) =>
        clusterFromSettings(plugin, { apiEndpoint: '192.0.2.1:6443', ...sample, options: all });
      for (const extra of extras) {
        try {
          build({ ...options, ...extra });
          options = { ...options, ...extra };
        } catch {
          // Not valid beside the others.
        }
      }
      return build(options);
    });
}

const plugins = [weave, calico, cilium, flannel, kindnet, kubeRouter, amazonVpc] as CniPlugin[];
const registry = createRegistry(plugins);

/** A CRD that is made only if absent leaves no trace of the option that asked for it. */
async function objectsOf(file: Cluster) {
  const { addons } = await renderChannel(buildChannel(file, registry), {
    kubernetesVersion: '1.34.0',
  });
  return addons.flatMap(({ manifest }) => manifest.objects()).filter((one) => !isCreateOnly(one));
}

it.each(plugins)('$name', (plugin) =>
  fc.assert(
    fc.asyncProperty(clustersOf(plugin), async (original) => {
      try {
        await cluster.apply(buildChannel(original, registry), { allow: ['disruption'] });
        const { text, warnings } = await importCluster(cluster.direct, { registry });
        const again = readCluster({ name: 'imported', bytes: Buffer.from(text) }, registry);
        expect(await objectsOf(again), text).toEqual(await objectsOf(original));
        expect(warnings.filter(({ code }) => code !== 'range-assumed')).toEqual([]);
      } finally {
        await Promise.all([cluster.reset(), clearFlannel()]);
      }
    }),
    { seed: 21, numRuns: RUNS, endOnFailure: true },
  ),
);

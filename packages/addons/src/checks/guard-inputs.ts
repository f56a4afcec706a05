import { setImmediate } from 'node:timers/promises';
import {
  configsUsedBy,
  NetloomError,
  valueAt,
  type AddonDefinition,
  type KubeObject,
} from '@netloom/core';
import { isKubeError, type Address, type Discovery } from '@netloom/kube';
import { readAhead, type LiveCache, type PlanContext } from '../cluster-state/context.js';
import { distinctBy } from '../model/collections.js';
import type { Comparison } from '../model/comparison.js';
import type { DesiredAddon } from '../model/desired.js';
import { warning, type PlanIssue } from '../model/issues.js';
import { all } from '../model/session.js';
import { addressOf, describe, keyAt, keyOf, refAt, refOf } from '../objects/identity.js';
import { isWorkload } from '../objects/pod-template.js';
import { CONFIG_MAPS, SECRETS } from '../objects/resources.js';
import type { StoredRelease } from '../records/store.js';

interface Reading {
  readonly objects: readonly KubeObject[];
  /** Each read that was forbidden, as a verb and its object. */
  readonly forbidden: readonly string[];
}

export interface GuardInputs {
  readonly live: readonly KubeObject[];
  readonly next: readonly KubeObject[];
  readonly resources: readonly KubeObject[];
  readonly issues: readonly PlanIssue[];
}

/** Asks for what the guards of changed add-ons will need, so that the server answers while their manifests are parsed. */
export async function startGuardReads(
  { cluster: { heads, discovery }, cache }: PlanContext,
  addons: readonly DesiredAddon[],
): Promise<void> {
  const reads = addons.flatMap(({ spec, definition }) => {
    const head = heads.get(spec.name);
    if (!definition || !head || head.spec.digest === spec.digest) return [];
    const objects = head.inventory.flatMap(({ object }) => {
      const resource = discovery.find(object.apiVersion, object.kind);
      return resource ? cache.read(addressOf(resource, object)) : [];
    });
    return [listResources(cache, discovery, definition), ...objects];
  });
  reads.forEach(readAhead);
  // Requests leave only when the event loop turns.
  if (reads.length > 0) await setImmediate();
}

/** All that an add-on's guards look at. */
export async function readGuardInputs(
  context: PlanContext,
  comparison: Comparison,
  definition: AddonDefinition,
): Promise<GuardInputs> {
  const { cluster, cache } = context;
  const { desired } = comparison;
  const { name } = desired.spec;
  const head = cluster.heads.get(name);
  const [live, wanted] = await Promise.all([
    runningObjects(cache, head, comparison),
    desired.objects(),
  ]);
  const next = asStored(wanted, live, comparison);
  if (live.length === 0 || !(definition.guards ?? definition.inspect))
    return { live, next, resources: [], issues: [] };

  const custom = await listResources(cache, cluster.discovery, definition);
  const outside = await readIfAllowed(cache, variableSourcesOutside([...live, ...next]));
  const forbidden = [...custom.forbidden, ...outside.forbidden];
  return {
    live: [...live, ...outside.objects],
    next: [...next, ...outside.objects],
    resources: custom.objects,
    issues: warnOfUnchecked(name, forbidden, 'the settings held there'),
  };
}

export function warnOfUnchecked(
  addon: string | undefined,
  forbidden: readonly string[],
  subject: string,
): PlanIssue[] {
  if (forbidden.length === 0) return [];
  const message = `This account may not ${forbidden.join(', or ')}, so ${subject} went unchecked. Grant that, and plan again.`;
  return [warning('guard-unchecked', addon, message)];
}

export function readIfAllowed(cache: LiveCache, addresses: readonly Address[]): Promise<Reading> {
  return gather(
    addresses.map((address) => ({
      what: `get ${describe(refAt(address))}`,
      read: async () => [(await cache.read(address)) ?? []].flat(),
    })),
  );
}

export async function listResources(
  cache: LiveCache,
  discovery: Discovery,
  { name: addon, customResources: kinds = [] }: AddonDefinition,
): Promise<Reading> {
  return gather(
    kinds.flatMap(({ group, kind }) => {
      const resource = discovery.preferred(group, kind);
      const down = discovery.unavailable.find((version) => version.startsWith(`${group}/`));
      if (!resource && down) {
        throw new NetloomError(
          'api-unavailable',
          `The guards of ${addon} cannot read ${kind}, because the API ${down} is unavailable.`,
          { hint: 'Fix its APIService, then plan again.' },
        );
      }
      if (!resource) return [];
      return [{ what: `list ${resource.plural}.${group}`, read: () => cache.list(resource) }];
    }),
  );
}

/** Roles that were written for an earlier release lack these reads. Any other failure proves nothing, and is thrown. */
export async function gather(
  reads: readonly { what: string; read(): Promise<KubeObject[]> }[],
): Promise<Reading> {
  const forbidden: string[] = [];
  const lists = await all(
    reads.map(({ what, read }) =>
      read().catch((error: unknown) => {
        if (!isKubeError(error, 403)) throw error;
        forbidden.push(what);
        return [];
      }),
    ),
  );
  return { objects: lists.flat(), forbidden: forbidden.sort() };
}

/** A field that another manager keeps is in effect after the apply too. */
function asStored(
  wanted: readonly KubeObject[],
  live: readonly KubeObject[],
  { diffs }: Comparison,
): KubeObject[] {
  const diffsByKey = new Map(diffs.map((diff) => [diff.desired.key, diff]));
  return wanted.map((object) => {
    if (!isWorkload(refOf(object)) && object.kind !== 'ConfigMap') return object;
    const key = keyOf(refOf(object));
    const diff = diffsByKey.get(key);
    const stored =
      diff?.action === 'none' ? live.find((one) => keyOf(refOf(one)) === key) : diff?.result;
    return stored ?? object;
  });
}

function variableSourcesOutside(objects: readonly KubeObject[]): Address[] {
  const own = new Set(objects.map((object) => keyOf(refOf(object))));
  const workloads = objects.filter((object) => isWorkload(refOf(object)));
  const addresses = workloads.flatMap((workload) => {
    const pod = valueAt(workload, 'spec', 'template', 'spec');
    const withoutVolumes = { template: { spec: { ...(pod as object), volumes: [] } } };
    return configsUsedBy({ ...workload, spec: withoutVolumes }).map(({ kind, name }) => ({
      resource: kind === 'Secret' ? SECRETS : CONFIG_MAPS,
      namespace: workload.metadata.namespace,
      name,
    }));
  });
  return distinctBy(addresses, keyAt).filter(
    (address) => address.namespace && !own.has(keyAt(address)),
  );
}

/** The add-on's live objects. A stored one stands in for any that was deleted, since nodes still hold its effects. */
async function runningObjects(
  { read }: LiveCache,
  head: StoredRelease | undefined,
  { diffs, prunes }: Comparison,
): Promise<KubeObject[]> {
  const fetched = await all([
    ...diffs.map(
      async ({ live, action, desired }) =>
        live ?? (action === 'none' ? read(desired.address) : undefined),
    ),
    ...prunes.map(({ address }) => read(address)),
  ]);
  const live = fetched.filter((object) => object !== undefined);
  if (head?.state !== 'deployed' || live.length === fetched.length) return live;
  const present = new Set(live.map((object) => keyOf(refOf(object))));
  const stored = await head.objects();
  return [
    ...live,
    ...head.inventory.flatMap(({ object }, index) =>
      present.has(keyOf(object)) ? [] : (stored[index] ?? []),
    ),
  ];
}

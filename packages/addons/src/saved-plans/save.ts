import { isDeepStrictEqual } from 'node:util';
import { NetloomError, type KubeObject } from '@netloom/core';
import type { DesiredObject } from '../model/desired.js';
import { asExecutable, type PlanBasis } from '../model/operations.js';
import { all } from '../model/session.js';
import type { Plan } from '../model/types.js';
import { contentOf, LAST_APPLIED } from '../objects/content.js';
import { describe, refAt } from '../objects/identity.js';
import { maskObject } from '../objects/mask.js';
import { stamped, type Facts, type SavedPlan } from './format.js';
import { digestsFor, type Digests } from './keys.js';

export interface SavedPlanOptions {
  /** The versions of the plugins, by name. A plugin does not know its own. */
  readonly plugins?: Facts;
}

type Fact = readonly [name: string, value: string];

/** Describes a plan and what it rests on, as data to store as JSON. It reads the cluster, and writes nothing. */
export async function savePlan(plan: Plan, options: SavedPlanOptions = {}): Promise<SavedPlan> {
  if (plan.blockers.length > 0) {
    throw new NetloomError('plan-blocked', 'A plan with blockers cannot be saved.', {
      hint: 'Fix each blocker, or plan again with the flag that it names.',
    });
  }
  return describePlan(plan, options);
}

export async function describePlan(plan: Plan, options: SavedPlanOptions): Promise<SavedPlan> {
  const basis = asExecutable(plan).basis();
  const { cluster, comparisons, flags, allowed } = basis;
  const digests = digestsFor(cluster);
  const desired = comparisons.flatMap(({ diffs }) => diffs.map((diff) => diff.desired));
  const bodies = await all(
    desired.map(async ({ item, body }) => {
      const whole = await body();
      return { name: describe(item.object), whole, masked: maskObject(whole) };
    }),
  );
  const outside = comparisons.flatMap(({ outside: { states } }) =>
    [...states.values()].flatMap((configs) => Object.entries(configs ?? {})),
  );
  return stamped({
    cluster: digests.plain('cluster'),
    flags,
    plugins: options.plugins ?? {},
    inputs: factsOf([
      ...comparisons.map(({ desired: { spec } }): Fact => {
        const { digest, manifestHash, ...settings } = spec;
        return [`the add-on ${spec.name}`, digests.plain(settings)];
      }),
      ...bodies.map(({ name, masked }): Fact => [name, digests.plain(masked)]),
    ]),
    secretInputs: await secretFacts(
      digests,
      bodies
        .filter(({ whole, masked }) => !isDeepStrictEqual(whole, masked))
        .map(({ name, whole }) => [name, whole]),
    ),
    releases: factsOf(cluster.records.map((record) => [record.addon, digests.plain(record)])),
    live: await liveFacts(basis, desired, digests),
    outside: await secretFacts(
      digests,
      outside.map(([key, state]) => [key.replace(/^\/(\w+)\//, '$1 '), state]),
    ),
    allowed,
    plan: { ...plan },
  });
}

async function secretFacts(
  digests: Digests,
  values: readonly (readonly [string, unknown])[],
): Promise<Facts> {
  return factsOf(
    await all(values.map(async ([name, value]) => [name, await digests.secret(value)] as const)),
  );
}

/** Reads even the objects that the plan had no need to, since a change of status can alter which those are. */
async function liveFacts(
  { read, pruned }: PlanBasis,
  desired: readonly DesiredObject[],
  digests: Digests,
): Promise<Facts> {
  const places = [
    ...desired
      .filter(({ served }) => served === 'now')
      .map(({ address, item }) => ({ address, createOnly: item.createOnly })),
    ...pruned.map((address) => ({ address, createOnly: false })),
  ];
  const facts = await all(
    places.map(async ({ address, createOnly }): Promise<Fact[]> => {
      const live = await read(address);
      if (!live) return [];
      // What a create-only object holds is its program's business.
      const state = [live.metadata.uid, createOnly || stateOf(live)];
      return [[describe(refAt(address)), digests.plain(state)]];
    }),
  );
  return factsOf(facts.flat());
}

/** All but the status. For a secret value stands a counter of the server's, which moves with it. */
function stateOf(live: KubeObject): unknown {
  const { metadata, ...body } = contentOf(live);
  const annotations = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => key !== LAST_APPLIED,
  );
  const content = {
    ...body,
    metadata: { ...metadata, annotations: Object.fromEntries(annotations) },
  };
  const masked = maskObject(content);
  const { generation, resourceVersion, deletionTimestamp } = live.metadata;
  const counter = generation ?? ('status' in live ? undefined : resourceVersion);
  return [masked, deletionTimestamp, isDeepStrictEqual(masked, content) ? undefined : counter];
}

/** Values that share a name are joined, so that none is lost. */
function factsOf(facts: readonly Fact[]): Facts {
  const joined = new Map<string, string[]>();
  for (const [name, value] of facts) joined.set(name, [...(joined.get(name) ?? []), value]);
  return Object.fromEntries([...joined].map(([name, values]) => [name, values.sort().join(' ')]));
}

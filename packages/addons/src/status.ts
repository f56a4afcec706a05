import type { Registry } from '@netloom/core';
import { isKubeError, type Kube } from '@netloom/kube';
import { brokenAnnotations } from './checks/cluster.js';
import { findCnis } from './cluster-state/cnis.js';
import { openPlanContext, type PlanContext } from './cluster-state/context.js';
import { desiredByRelease } from './desired/addons.js';
import { knownVersion } from './records/annotation.js';
import { resolveObjects } from './desired/objects.js';
import { compareAddons } from './diff/compare.js';
import { statusOfMigration } from './migration/state.js';
import { applyConsents, warning, type PlanIssue } from './model/issues.js';
import { all, type Session } from './model/session.js';
import type { AddonStatus, AnnotatedAddon, HistoryEntry, Status } from './model/types.js';
import { changesOf } from './objects/changes.js';
import { keyOf, refOf } from './objects/identity.js';
import { isWorkload } from './objects/pod-template.js';
import { NAMESPACES } from './objects/resources.js';
import { notInstalled } from './plan/planners.js';
import { readAnnotations } from './records/annotation.js';
import {
  listRecords,
  readRelease,
  releasesOf,
  sinceRemoval,
  type StoredRelease,
} from './records/store.js';
import { explain, observe, type Observation } from './rollout/wait.js';

export interface QueryOptions {
  readonly signal?: AbortSignal;
}

/** Each add-on's version, health and drift from its stored release. It needs no source, and writes nothing. */
export async function getStatus(
  kube: Kube,
  { registry, signal }: QueryOptions & { readonly registry: Registry },
): Promise<Status> {
  const context = await openPlanContext({ kube, signal });
  const { cluster } = context;
  const managed = await all(
    [...cluster.heads.values()].map((head) => statusOf(context, head, registry)),
  );
  const foreign = await foreignCnis(context, registry);
  const unmanaged = cluster.annotations
    .filter(({ name, broken }) => !broken && !cluster.heads.has(name))
    .filter(({ name }) => !foreign.addons.some((cni) => cni.name === name))
    .map(({ name, version }): AddonStatus => ({
      name,
      version: knownVersion(version),
      state: 'unmanaged',
      health: 'unknown',
      drift: [],
      rollouts: [],
    }));
  return {
    addons: [...managed.map(({ status }) => status), ...foreign.addons, ...unmanaged],
    ...(cluster.migration !== undefined && {
      migration: statusOfMigration(cluster.migration, await context.cache.nodes()),
    }),
    warnings: applyConsents(
      [
        ...brokenAnnotations(cluster),
        ...managed.flatMap(({ issues }) => issues),
        ...foreign.issues,
      ],
      [],
    ).warnings,
  };
}

/** The CNIs that run with no release of Netloom's, whichever tool installed them. */
async function foreignCnis(
  context: PlanContext,
  registry: Registry,
): Promise<{ addons: AddonStatus[]; issues: PlanIssue[] }> {
  const { session, cluster } = context;
  const recorded = [...cluster.heads.values()].flatMap(({ inventory }) =>
    inventory.map(({ object }) => keyOf(object)),
  );
  try {
    const cnis = await findCnis(context, registry, new Set(recorded));
    const foreign = cnis.filter(({ name }) => !cluster.heads.has(name));
    const addons = await all(
      foreign.map(async ({ name, daemonSets }): Promise<AddonStatus> => {
        const observations = await all(daemonSets.map((one) => observe(session, refOf(one))));
        const live = observations.flatMap((observation) => observation.live ?? []);
        const annotated = cluster.annotations.find((one) => one.name === name)?.version;
        const running = registry.addon(name)?.inspect?.(live).version?.replace(/^v/, '');
        const version = knownVersion(annotated) ?? running;
        return {
          name,
          version,
          state: 'unmanaged',
          drift: [],
          ...(await healthOf(session, observations)),
        };
      }),
    );
    return { addons, issues: [] };
  } catch (error) {
    if (!isKubeError(error, 403)) throw error;
    const message =
      'This account may not read DaemonSets in every namespace, so a CNI that Netloom does not manage is not shown.';
    return { addons: [], issues: [warning('cni-unchecked', undefined, message)] };
  }
}

async function statusOf(
  context: PlanContext,
  head: StoredRelease,
  registry: Registry,
): Promise<{ status: AddonStatus; issues: PlanIssue[] }> {
  const { revision, state, inventory, debts } = head;
  const { name, version, source } = head.spec;
  const resolved = await resolveObjects(context.cluster, [desiredByRelease(head, registry)]);
  const [{ comparisons }, observations] = await Promise.all([
    compareAddons(context, resolved),
    all(
      inventory
        .filter(({ object }) => isWorkload(object))
        .map(({ object }) => observe(context.session, object)),
    ),
  ]);
  const status: AddonStatus = {
    name,
    version,
    source,
    revision,
    state: debts && state === 'deployed' ? 'pending' : state,
    drift: comparisons.flatMap(changesOf).filter(({ action }) => action !== 'keep'),
    ...(await healthOf(context.session, observations)),
  };
  const issues = comparisons.flatMap(({ adopting, issues }) => [
    ...(adopting
      ? [warning('other-tool', name, 'Another tool has applied it since Netloom did.')]
      : []),
    ...issues
      .filter(({ consent }) => !consent)
      .map(({ code, message }) => warning(code, name, message)),
  ]);
  return { status, issues };
}

/** A DaemonSet's rollout has no deadline, so pods that cannot start are all that shows one to be stuck. */
const STUCK = /BackOff|ErrImagePull|InvalidImageName|CreateContainer(Config)?Error/;

async function healthOf(
  session: Session,
  observations: readonly Observation[],
): Promise<Pick<AddonStatus, 'health' | 'rollouts'>> {
  const rollouts = await all(observations.map((observation) => explain(session, observation)));
  const workloads = observations.map(({ progress }) => progress);
  const isIll =
    workloads.some(
      ({ state, available, rolling }) => state === 'failed' || !(available || rolling),
    ) || rollouts.some(({ pods }) => pods.some(({ reason }) => STUCK.test(reason)));
  if (isIll) return { health: 'unhealthy', rollouts };
  return { health: workloads.some(({ rolling }) => rolling) ? 'progressing' : 'healthy', rollouts };
}

/** An add-on's stored releases, oldest first. */
export async function getHistory(
  kube: Kube,
  addon: string,
  { signal }: QueryOptions = {},
): Promise<HistoryEntry[]> {
  const session = { kube, signal };
  const records = await listRecords(session);
  const releases = await all(
    releasesOf(records, addon).map((record) => readRelease(session, record)),
  );
  if (releases.length === 0)
    throw notInstalled(addon, [...new Set(records.map((record) => record.addon))].sort());
  const installed = releases.slice(0, sinceRemoval(records, addon).length);
  const current = installed.find(({ state }) => state === 'deployed');
  return releases.toReversed().map((release) => {
    const { revision, state, action, rollbackTo, time } = release;
    const { source, version, id, digest } = release.spec;
    return {
      revision,
      state: state === 'deployed' && release !== current ? 'superseded' : state,
      action,
      rollbackTo,
      time,
      source,
      version,
      id,
      digest,
    };
  });
}

/** The add-ons that kOps' annotations name, in every Namespace. */
export async function getAnnotatedAddons(
  kube: Kube,
  { signal }: QueryOptions = {},
): Promise<AnnotatedAddon[]> {
  return readAnnotations(await kube.list(NAMESPACES, { metadataOnly: true, signal }));
}

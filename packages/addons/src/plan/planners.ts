import { NetloomError, roleOf, selectEntries, type Channel, type Registry } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { emptyManifest } from '../checks/deletions.js';
import { startEnvironmentCheck } from '../checks/environment.js';
import { createCache, openPlanContext, readAhead } from '../cluster-state/context.js';
import { annotationOf, type ClusterState } from '../cluster-state/state.js';
import { desiredByChannel, desiredByRelease, isFromPlainManifest } from '../desired/addons.js';
import { nodeSetupNote } from '../desired/node-setup.js';
import { cniOfFile } from '../migration/cnis.js';
import type { MigrationStep } from '../migration/step.js';
import { warning } from '../model/issues.js';
import { all } from '../model/session.js';
import type { Consent, Plan } from '../model/types.js';
import { untouched } from '../prune/removal.js';
import { agrees } from '../records/annotation.js';
import { firstLasting, readRelease, releasesOf, type StoredRelease } from '../records/store.js';
import { assemblePlan } from './assemble.js';

export interface PlannerOptions {
  /** Lifts every blocker that has one of these consents. */
  readonly allow?: readonly Consent[];
  /** Lifts only the blockers that have one of these codes. One without a `consent` stays. */
  readonly allowCodes?: readonly string[];
  /** For `migrate` alone. The plan is one of its steps, so a second CNI is no conflict. */
  readonly migration?: MigrationStep;
  readonly signal?: AbortSignal;
}

interface CanaryOption {
  /** The apply will have a verifier with a `canary`, which also replaces the pods that are out of date already. */
  readonly canary?: boolean;
}

export interface PlanOptions extends PlannerOptions, CanaryOption {
  /** Plans these add-ons alone. */
  readonly only?: readonly string[];
  /** Removes the add-ons that have left this source. */
  readonly prune?: boolean;
  /** The caller sets up the nodes, so the plan need not say what a CNI needs on them. */
  readonly setupNodes?: boolean;
}

export interface RemovalOptions extends PlannerOptions {
  /** The plugins whose guards apply. */
  readonly registry: Registry;
}

export interface RollbackOptions extends RemovalOptions, CanaryOption {
  /** By default, the release that ran before the newest. */
  readonly to?: number;
}

/** Works out what applying a channel would change. It reads and dry-runs, and writes nothing. */
export async function planAddons(
  kube: Kube,
  channel: Channel,
  options: PlanOptions = {},
): Promise<Plan> {
  const { allow = [], prune, signal } = options;
  if (prune && channel.source === 'channel:unnamed') {
    throw new NetloomError(
      'prune-unnamed',
      'This channel has no metadata.name, so Netloom cannot tell its add-ons from those of other unnamed channels.',
      { hint: 'Give it a name and apply it once, or use `netloom remove`.' },
    );
  }
  const only = options.only?.length ? options.only : undefined;
  const session = { kube, signal };
  const cache = createCache(session);
  // The search for a second CNI will need them.
  if (channel.entries.some((entry) => roleOf(entry, channel.registry) === 'cni'))
    readAhead(cache.daemonSets());
  const version = kube.version({ signal });
  // The version chooses the manifests, which are loaded while the releases are still on their way.
  const loading = version.then((kubernetesVersion) =>
    all(
      selectEntries(channel, { kubernetesVersion, only }).map(async (entry) => ({
        entry,
        manifest: await entry.load(),
      })),
    ),
  );
  readAhead(loading);
  const context = await openPlanContext(session, cache, version);
  const { cluster } = context;
  const loaded = await loading;

  // An add-on whose entries merely do not fit this server has not left its source.
  const offered = new Set(channel.entries.map(({ name }) => name));
  const left = only
    ? []
    : [...cluster.heads.values()].filter(
        ({ spec }) => spec.source === channel.source && !offered.has(spec.name),
      );
  const unfit = only
    ? []
    : [...offered].filter((name) => !loaded.some(({ entry }) => entry.name === name));
  const desired = loaded.map(({ entry, manifest }) => {
    const addon = desiredByChannel(channel, entry, manifest);
    return options.setupNodes ? addon : { ...addon, nodeSetup: nodeSetupNote(channel, entry.name) };
  });
  const cni = desired.find(({ networking }) => networking);
  const reason = `it is no longer in ${channel.source}`;
  return assemblePlan(context, {
    source: channel.source,
    fromFile: true,
    only,
    prune,
    registry: channel.registry,
    allow,
    allowCodes: options.allowCodes,
    canary: options.canary,
    migration: options.migration,
    cni: channel.cluster && (() => cniOfFile(channel, cni)),
    desired,
    checkEnvironment: only && !cni ? undefined : startEnvironmentCheck(context, channel, cni),
    provider:
      only || channel.traits?.bringYourOwn ? undefined : channel.cluster?.networking?.provider,
    removals: prune ? left.map(({ spec }) => ({ name: spec.name, reason })) : [],
    leftovers: left.map(({ spec }) => untouched(spec.name, 'leftover', reason, spec.version)),
    defaults: channel.cluster?.defaults,
    issues: [
      ...loaded.flatMap(({ entry, manifest }) =>
        manifest.warnings.map(({ code, message }) => warning(code, entry.name, message)),
      ),
      ...left
        .filter(({ spec }) => isFromPlainManifest(spec))
        .map(({ spec }) => emptyManifest(spec.name, prune === true)),
      ...unfit.map((name) =>
        warning(
          'no-entry-fits',
          name,
          `None of its entries fits Kubernetes ${cluster.kubernetesVersion}, so it is left as it is.`,
        ),
      ),
    ],
  });
}

/** Plans a new release with the objects of an earlier one. It passes the same guards as any other change. */
export async function planRollback(
  kube: Kube,
  addon: string,
  options: RollbackOptions,
): Promise<Plan> {
  const { registry, allow = [], signal } = options;
  const context = await openPlanContext({ kube, signal });
  const { cluster } = context;
  const releases = releasesOf(cluster.records, addon);
  // A CNI that another has replaced goes back to its last release.
  const head = releases[0]?.isRemoved ? undefined : headOf(cluster, addon);
  const earlier = releases.filter(
    ({ revision, state }) => revision < (head?.revision ?? Infinity) && state === 'deployed',
  );
  // Repeating a rollback that was interrupted finishes it, rather than going back once more.
  const unfinished =
    head && (head.state === 'pending' || !agrees(annotationOf(cluster, head.spec), head.spec));
  const to =
    options.to ??
    (unfinished ? head.rollbackTo : undefined) ??
    (await firstLasting(context.session, earlier));
  const record = releases.find(({ revision }) => revision === to);
  if (!record) {
    const lack = to === undefined ? 'no earlier release to go back to' : `no release ${to}`;
    const stored = releases.map(({ revision }) => revision).reverse();
    throw new NetloomError('revision-not-found', `The add-on ${addon} has ${lack}.`, {
      hint: `Stored releases: ${stored.join(', ')}.${replacedBy(cluster, addon)}`,
    });
  }
  const release = await readRelease(context.session, record);
  if (release.spec.interim) {
    throw new NetloomError(
      'revision-not-found',
      `Release ${to} of ${addon} was a step of a migration, and works only beside another CNI.`,
      { hint: 'Name another release with --to, or apply a cluster file.' },
    );
  }
  const desired = { ...desiredByRelease(release, registry), rollbackTo: record.revision };
  return assemblePlan(context, {
    source: release.spec.source,
    registry,
    allow,
    allowCodes: options.allowCodes,
    canary: options.canary,
    migration: options.migration,
    desired: [desired],
  });
}

/** Plans a canary of an add-on's newest release, for the pods of its DaemonSets that run an earlier one. */
export async function planRoll(kube: Kube, addon: string, options: RemovalOptions): Promise<Plan> {
  const { registry, allow = [], allowCodes, signal } = options;
  const context = await openPlanContext({ kube, signal });
  const head = headOf(context.cluster, addon);
  if (head.state === 'failed') {
    throw new NetloomError('release-failed', `The newest release of ${addon} has failed.`, {
      hint: `Apply a fix, or run \`netloom rollback ${addon}\`.`,
    });
  }
  const rollbackTo = head.state === 'pending' ? head.rollbackTo : undefined;
  return assemblePlan(context, {
    source: head.spec.source,
    registry,
    allow,
    allowCodes,
    canary: true,
    migration: options.migration,
    desired: [{ ...desiredByRelease(head, registry), rollbackTo }],
  });
}

/** Plans the removal of an add-on's objects and records. CRDs, Namespaces and volumes stay. */
export async function planRemoval(
  kube: Kube,
  addon: string,
  options: RemovalOptions,
): Promise<Plan> {
  const { registry, allow = [], signal } = options;
  const context = await openPlanContext({ kube, signal });
  const { cluster } = context;
  const onlyPartsLeft =
    !cluster.heads.has(addon) && cluster.records.some((record) => record.addon === addon);
  const source = onlyPartsLeft ? '' : headOf(cluster, addon).spec.source;
  return assemblePlan(context, {
    source,
    registry,
    allow,
    allowCodes: options.allowCodes,
    migration: options.migration,
    removals: [
      { name: addon, reason: 'you asked to remove it', isMigrated: Boolean(options.migration) },
    ],
  });
}

function replacedBy({ records, heads }: ClusterState, addon: string): string {
  const old = records.find((record) => record.isRemoved && !heads.has(record.addon))?.addon;
  const isSuccessor = old !== undefined && heads.get(addon)?.networking;
  return isSuccessor
    ? ` To go back to ${old}, run \`netloom rollback ${old} --allow-switch\`.`
    : '';
}

function headOf({ heads, annotations }: ClusterState, addon: string): StoredRelease {
  const head = heads.get(addon);
  if (head) return head;
  throw notInstalled(
    addon,
    [...heads.keys()],
    annotations.some(({ name }) => name === addon),
  );
}

export function notInstalled(
  addon: string,
  installed: readonly string[],
  annotated = false,
): NetloomError {
  const others =
    installed.length > 0
      ? `Recorded add-ons: ${installed.join(', ')}.`
      : 'No add-on is recorded in this cluster.';
  return new NetloomError('addon-not-found', `Netloom has no record of the add-on ${addon}.`, {
    hint: annotated ? 'Another tool installed it. Apply its source once to adopt it.' : others,
  });
}

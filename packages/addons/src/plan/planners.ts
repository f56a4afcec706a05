import { NetloomError, selectEntries, type Channel, type Registry } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { agrees } from '../records/annotation.js';
import { readRelease, releasesOf, type StoredRelease } from '../records/store.js';
import { all } from '../session.js';
import type { Consent, Plan } from '../types.js';
import { assemblePlan } from './assemble.js';
import { warning } from './remarks.js';
import { untouched } from './removal.js';
import { annotationOf, takeSurvey, type Survey } from './survey.js';
import { wantedByChannel, wantedByRelease } from './wanted.js';

export interface PlannerOptions {
  readonly allow?: readonly Consent[];
  readonly signal?: AbortSignal;
}

export interface PlanOptions extends PlannerOptions {
  /** Plans these add-ons alone. */
  readonly only?: readonly string[];
  /** Removes the add-ons that have left this source. */
  readonly prune?: boolean;
}

export interface RemovalOptions extends PlannerOptions {
  /** The plugins whose guards apply. */
  readonly registry: Registry;
}

export interface RollbackOptions extends RemovalOptions {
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
      'This channel has no metadata.name, so its add-ons cannot be told from those of other unnamed channels.',
      { hint: 'Give it a name and apply it once, or use `netloom remove`.' },
    );
  }
  const only = options.only?.length ? options.only : undefined;
  const survey = await takeSurvey({ kube, signal });
  const entries = selectEntries(channel, { kubernetesVersion: survey.kubernetesVersion, only });
  const loaded = await all(entries.map(async (entry) => ({ entry, manifest: await entry.load() })));

  // An add-on whose entries merely do not fit this server has not left its source.
  const offered = new Set(channel.entries.map(({ name }) => name));
  const left = only
    ? []
    : [...survey.heads.values()].filter(
        ({ spec }) => spec.source === channel.source && !offered.has(spec.name),
      );
  const unfit = only
    ? []
    : [...offered].filter((name) => !entries.some((entry) => entry.name === name));
  const reason = `it is no longer in ${channel.source}`;
  return assemblePlan(survey, {
    source: channel.source,
    registry: channel.registry,
    allow,
    wanted: loaded.map(({ entry, manifest }) => wantedByChannel(channel, entry, manifest)),
    provider:
      only || channel.traits?.bringYourOwn ? undefined : channel.cluster?.networking?.provider,
    departures: prune ? left.map(({ spec }) => ({ name: spec.name, reason })) : [],
    leftovers: left.map(({ spec }) => untouched(spec.name, 'leftover', reason, spec.version)),
    defaults: channel.cluster?.defaults,
    remarks: [
      ...loaded.flatMap(({ entry, manifest }) =>
        manifest.warnings.map(({ code, message }) => warning(code, entry.name, message)),
      ),
      ...unfit.map((name) =>
        warning(
          'no-entry-fits',
          name,
          `None of its entries fits Kubernetes ${survey.kubernetesVersion}, so it is left as it is.`,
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
  const survey = await takeSurvey({ kube, signal });
  const head = headOf(survey, addon);
  const releases = releasesOf(survey.records, addon);
  const previous = releases.find(
    ({ revision, state }) => revision < head.revision && state === 'deployed',
  );
  // Repeating a rollback that was interrupted finishes it, rather than going back once more.
  const unfinished =
    head.state === 'pending' || !agrees(annotationOf(survey, head.spec), head.spec);
  const to = options.to ?? (unfinished ? head.rollbackTo : undefined) ?? previous?.revision;
  const record = releases.find(({ revision }) => revision === to);
  if (!record) {
    const lack = to === undefined ? 'no earlier release to go back to' : `no release ${to}`;
    throw new NetloomError('revision-not-found', `The add-on ${addon} has ${lack}.`, {
      hint: `Stored releases: ${releases
        .map(({ revision }) => revision)
        .reverse()
        .join(', ')}.`,
    });
  }
  const release = await readRelease(survey, record);
  const wanted = { ...wantedByRelease(release, registry), rollbackTo: record.revision };
  return assemblePlan(survey, { source: release.spec.source, registry, allow, wanted: [wanted] });
}

/** Plans the removal of an add-on's objects and records. CRDs, Namespaces and volumes stay. */
export async function planRemoval(
  kube: Kube,
  addon: string,
  options: RemovalOptions,
): Promise<Plan> {
  const { registry, allow = [], signal } = options;
  const survey = await takeSurvey({ kube, signal });
  const onlyPartsLeft =
    !survey.heads.has(addon) && survey.records.some((record) => record.addon === addon);
  const source = onlyPartsLeft ? '' : headOf(survey, addon).spec.source;
  return assemblePlan(survey, {
    source,
    registry,
    allow,
    departures: [{ name: addon, reason: 'its removal was asked for' }],
  });
}

function headOf({ heads, annotations }: Survey, addon: string): StoredRelease {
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

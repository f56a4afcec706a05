import type { KubeObject } from '@netloom/core';
import { ADDON_LABEL, keyOf, KOPS_ADDON_LABEL, refOf } from '../objects/identity.js';
import { ourEntry } from '../objects/managed-fields.js';
import { releasesOf } from '../records/store.js';
import type { ClusterState } from './state.js';

/** Who holds a live object, in words, if it is not this add-on. */
export type FindHolder = (
  live: KubeObject,
  addon: string,
  desired?: KubeObject,
) => string | undefined;

/** `planned` names the add-ons whose objects this plan decides anew, so that one may hand an object to another. */
export function holderFinder({ heads }: ClusterState, planned: ReadonlySet<string>): FindHolder {
  const recorded = new Map<string, string>();
  for (const [name, { inventory }] of heads) {
    if (planned.has(name)) continue;
    for (const { object, createOnly } of inventory)
      if (!createOnly) recorded.set(keyOf(object), name);
  }
  return (live, addon, desired) => {
    const { labels = {}, ownerReferences = [] } = live.metadata;
    const owners = ownerReferences.filter(
      ({ uid }) => !desired?.metadata.ownerReferences?.some((own) => own.uid === uid),
    );
    const owner = owners.find(({ controller }) => controller) ?? owners[0];
    // One that we already manage may gain an owner for garbage collection's sake; only a controller displaces us.
    if (owner && (owner.controller || labels[ADDON_LABEL] !== addon))
      return `${owner.kind} ${owner.name}`;

    const ours = labels[ADDON_LABEL];
    if (ours === addon) return undefined;
    const other = recorded.get(keyOf(refOf(live)));
    if (other) return `the add-on ${other}`;
    const kops = labels[KOPS_ADDON_LABEL];
    if (ours || !kops || planned.has(kops) || kops === desired?.metadata.labels?.[KOPS_ADDON_LABEL])
      return undefined;
    return `the add-on ${kops}`;
  };
}

/** Why an add-on loses objects. */
export type Occasion = 'apply' | 'removal' | { readonly rollbackTo: number };

/** Why an object that the add-on's record lists may still not be ours to delete, if so. */
export function doubtAbout(
  { heads, records }: ClusterState,
  addon: string,
  live: KubeObject,
  occasion: Occasion,
): string | undefined {
  const { labels = {}, creationTimestamp } = live.metadata;
  const named = labels[ADDON_LABEL] ?? labels[KOPS_ADDON_LABEL];
  // What an undo put back as it was found has our field manager, though no source asks for it.
  const wasPutBack = occasion === 'apply' && heads.get(addon)?.spec.unmarked;
  const isWritten = named === undefined ? ourEntry(live) && !wasPutBack : named === addon;
  if (!isWritten) return 'someone else wrote it';
  if (typeof occasion !== 'object') return undefined;
  // Records from Netloom 1.0 do not say what a release adopted. It cannot have made what is older than itself.
  const next = releasesOf(records, addon).find(
    ({ revision }) => revision === occasion.rollbackTo + 1,
  );
  const isOlder = Date.parse(creationTimestamp ?? '') < Date.parse(next?.created ?? '');
  return isOlder ? 'it is older than the releases that are rolled back' : undefined;
}

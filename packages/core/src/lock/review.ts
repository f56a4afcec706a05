import { isDeepStrictEqual } from 'node:util';
import { isNetloomError, mapValues, NetloomError } from '../base/index.js';
import type { Bump } from '../contract/index.js';
import type { AnyPlugin } from '../plugins/registry.js';
import { lockableAddons, type LockableAddon } from './addons.js';
import { invalidBumps, readBumps } from './bumps-file.js';
import { changesSince, withSelectors } from './compare.js';
import { canonical, formatJson } from './json.js';
import { readLock, writeLock, type LockedAddon, type Sample } from './lock-file.js';
import type { AddonReview, BumpFiles, BumpReview, BumpUpdate } from './types.js';

type Bumps = ReadonlyMap<string, readonly Bump[]>;
type State = AddonReview['state'];

interface Reviewed {
  readonly review: AddonReview;
  readonly locked?: LockedAddon;
  /** What to lock. Absent for an add-on that is gone. */
  readonly next?: LockedAddon;
}

const SUMMARIES: Record<State, (revision: number) => string> = {
  current: (revision) => `matches its lock at revision ${revision}`,
  changed: (revision) =>
    `builds different objects than before, but is still at revision ${revision}`,
  lost: (revision) => `is at revision ${revision}, but netloom.lock.json has no record of it`,
  new: () => 'is not in netloom.lock.json',
  bumped: (revision) => `has a revision ${revision} that is not in netloom.lock.json`,
  resampled: () => 'has other samples than its lock, which needs no new revision',
  removed: () => 'is on record, but no plugin of the package has it',
};

/** Compares what the plugins of one package build with that package's lock. */
export function reviewBumps(plugins: readonly AnyPlugin[], files: BumpFiles): BumpReview {
  const bumps = readBumps(files.bumps ?? '{}');
  const lock = files.lock === undefined ? new Map<string, LockedAddon>() : readLock(files.lock);
  const addons = lockableAddons(plugins);
  const removed = [...new Set([...lock.keys(), ...bumps.keys()])].filter((name) =>
    addons.every((addon) => addon.name !== name),
  );
  const reviewed = [
    ...addons.map((addon) => reviewAddon(addon, bumps, lock.get(addon.name))),
    ...removed.map((name) => ({ review: verdict(name, 'removed', bumps.get(name)?.length) })),
  ];
  return {
    addons: reviewed.map(({ review }) => review),
    update: (note) => update(reviewed, bumps, note?.trim()),
  };
}

/** A review with no changes or selectors. */
function verdict(name: string, state: State, revision = 0): AddonReview {
  const summary = `${name} ${SUMMARIES[state](revision)}.`;
  return { name, revision, state, summary, changes: [], selectors: {} };
}

function reviewAddon(addon: LockableAddon, bumps: Bumps, locked?: LockedAddon): Reviewed {
  const revision = revisionOf(addon, bumps, locked);
  const samples = mapValues(addon.samples, (settings, name) => sampleOf(addon, name, settings));
  const changes = locked ? changesSince(locked, addon) : [];
  const state = ((): State => {
    if (!locked) return revision > 1 ? 'lost' : 'new';
    if (revision > locked.revision) return 'bumped';
    if (changes.length > 0) return 'changed';
    return isDeepStrictEqual(samples, locked.samples) ? 'current' : 'resampled';
  })();
  const due = state === 'changed' || state === 'lost' || revision === 0 ? revision + 1 : revision;
  const selectors = withSelectors(locked?.selectors ?? {}, samples, due);
  return {
    review: { ...verdict(addon.name, state, revision), changes, selectors },
    locked,
    next: { revision: due, selectors, samples },
  };
}

function revisionOf(addon: LockableAddon, bumps: Bumps, locked?: LockedAddon): number {
  const { name } = addon;
  const listed = bumps.get(name);
  if (!listed) {
    throw invalidBumps(
      `has no entry for "${name}"`,
      `Add "${name}": [] to it, and give that list to the add-on as its bumps.`,
    );
  }
  if (!isDeepStrictEqual(canonical(addon.bumps), canonical(listed))) {
    throw invalidBumps(
      `and the loaded plugin have different bumps for "${name}"`,
      'Build the package again. The add-on must take its bumps from that file.',
    );
  }
  if (locked && locked.revision > listed.length) {
    throw invalidBumps(
      `lacks revision ${locked.revision} of "${name}", which is in the lock`,
      'Put it back: clusters may run it. To undo a bump that was never released, restore both files.',
    );
  }
  return listed.length;
}

function sampleOf(addon: LockableAddon, name: string, settings: unknown): Sample {
  try {
    const stored: unknown = JSON.parse(JSON.stringify(canonical(settings)));
    return { settings: stored, variants: addon.build(stored) };
  } catch (cause) {
    if (!isNetloomError(cause)) throw cause;
    const message = `The sample "${name}" of "${addon.name}" does not build. ${cause.message}`;
    throw new NetloomError('invalid-sample', message, {
      hint: "Correct it, or state it, in the plugin's samples.",
      cause,
    });
  }
}

function update(reviewed: readonly Reviewed[], before: Bumps, note?: string): BumpUpdate {
  const bumps = new Map(before);
  const lock = new Map<string, LockedAddon>();
  const added: BumpUpdate['bumps'][number][] = [];
  for (const { review, locked, next } of reviewed) {
    const { name } = review;
    if (!next && bumps.has(name)) {
      throw invalidBumps(
        `lists "${name}", which no plugin of the package has`,
        'Export its plugin again or, if the add-on is gone for good, delete the entry.',
      );
    }
    if (!next) continue;
    const list = [...(bumps.get(name) ?? [])];
    if (next.revision > list.length) {
      list.push({ revision: next.revision, note: noteFor(review, note) });
    }
    const known = locked?.revision ?? Math.max(review.revision, 1);
    added.push(...list.slice(known).map((bump) => ({ addon: name, ...bump })));
    bumps.set(name, list);
    lock.set(name, next);
  }
  const files = {
    ...(!isDeepStrictEqual(bumps, before) && { bumps: formatJson(Object.fromEntries(bumps)) }),
    ...(reviewed.some(({ review }) => review.state !== 'current') && { lock: writeLock(lock) }),
  };
  return { files, bumps: added };
}

function noteFor({ state, summary }: AddonReview, note?: string): string {
  if (state === 'new') return 'First release';
  if (note) return note;
  const restore = state === 'lost' ? 'Restore the lock from version control. Failing that: ' : '';
  throw new NetloomError('note-missing', `${summary} A new revision needs a note.`, {
    hint: `${restore}netloom bump --note "What changed, for those who run it"`,
  });
}

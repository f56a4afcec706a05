import {
  selectEntries,
  roleOf,
  type Channel,
  type CniPlugin,
  type KubeObject,
} from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { findCnis } from '../cluster-state/cnis.js';
import { openPlanContext } from '../cluster-state/context.js';
import { desiredByChannel } from '../desired/addons.js';
import type { Cni, MigrationState, NodeTurn } from '../model/migration.js';
import { all } from '../model/session.js';
import type { Notice } from '../model/types.js';
import { cordon, uncordon } from '../writes/cordons.js';
import { cniOfFile, cniOfRelease, defaultTraits, findConflicts } from './cnis.js';
import { parseMigration, saveMigration, saveTurn, turnOf } from './state.js';

/** A cluster's CNIs and the state of its migration, as they were when it was opened. */
export interface MigrationAccess {
  readonly state: MigrationState | undefined;
  /** Undefined if the file selects no provider. */
  readonly wanted: Cni | undefined;
  /** Those that have a release and a loaded plugin. */
  readonly installed: readonly Cni[];
  /** The names of all other CNIs. */
  readonly unknown: readonly string[];
  /** For a provider that leaves no trace in the API. */
  withoutAddon(plugin: CniPlugin, podCIDRs: readonly string[]): Cni;
  findConflicts(old: Cni, next: Cni): Notice[];
  turnOf(node: KubeObject): NodeTurn | undefined;
  /** Undefined ends the migration. */
  save(state: MigrationState | undefined): Promise<void>;
  saveTurn(node: string, turn: NodeTurn | undefined): Promise<void>;
  cordon(node: string): Promise<void>;
  /** A cordon of someone else's stays. */
  uncordon(node: string): Promise<void>;
}

/** The part of a migration that is about releases. `migrate` in `@netloom/rollout` is the whole. */
export async function openMigration(
  kube: Kube,
  channel: Channel,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<MigrationAccess> {
  const { registry } = channel;
  const session = { kube, signal };
  const context = await openPlanContext(session);
  const { cluster } = context;
  const entry = selectEntries(channel, { kubernetesVersion: cluster.kubernetesVersion }).find(
    (one) => roleOf(one, registry) === 'cni',
  );
  const heads = [...cluster.heads.values()].filter(({ networking }) => networking);
  const known = await all(heads.map((head) => cniOfRelease(head, registry)));
  const installed = known.filter((cni) => cni !== undefined);
  const found = await findCnis(context, registry, new Set());
  return {
    state: cluster.migration === undefined ? undefined : parseMigration(cluster.migration),
    wanted: await cniOfFile(channel, entry && desiredByChannel(channel, entry, await entry.load())),
    installed,
    unknown: found
      .map(({ name }) => name)
      .filter((name) => !installed.some(({ addon }) => addon === name)),
    withoutAddon: (plugin, podCIDRs) => ({
      provider: plugin.name,
      podCIDRs,
      plugin,
      traits: defaultTraits(plugin),
      objects: [],
    }),
    findConflicts,
    turnOf,
    save: (state) => saveMigration(session, state),
    saveTurn: (node, turn) => saveTurn(session, node, turn),
    cordon: (node) => cordon(session, node),
    uncordon: (node) => uncordon(session, node),
  };
}

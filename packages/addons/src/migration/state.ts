// What `netloom migrate` keeps in the cluster. docs/stored-state.md describes it.
import { NetloomError, valueAt, type KubeObject } from '@netloom/core';
import { parseJson } from '@netloom/io/json';
import type { Session } from '../model/session.js';
import type { MigrationState, MigrationStatus, NodeTurn } from '../model/migration.js';
import { NAMESPACES, NODES } from '../objects/resources.js';
import { RECORD_NAMESPACE } from '../records/secrets.js';
import { patchIfPresent } from '../writes/objects.js';

/** On the Namespace of the records, which every plan reads anyway, and on each Node. */
const KEY = 'netloom.dev/migration';
const FORMAT = 1;
const PHASES: readonly unknown[] = ['install', 'move', 'finish', 'abort'];

/** The annotation's text. Even one that cannot be read shows that a migration has begun. */
export function migrationIn(namespaces: readonly KubeObject[]): string | undefined {
  const home = namespaces.find(({ metadata }) => metadata.name === RECORD_NAMESPACE);
  return home?.metadata.annotations?.[KEY];
}

export function parseMigration(text: string): MigrationState {
  const state = parseJson(text);
  const format = Number(valueAt(state, 'format'));
  const where = `The annotation ${KEY} of the Namespace ${RECORD_NAMESPACE}`;
  if (format > FORMAT) {
    const message = `${where} has format ${format}; this Netloom reads formats up to ${FORMAT}.`;
    throw new NetloomError('record-too-new', message, {
      hint: 'A newer Netloom began this migration. Use that one to finish it.',
    });
  }
  const isSide = (side: string): boolean =>
    typeof valueAt(state, side, 'provider') === 'string' &&
    Array.isArray(valueAt(state, side, 'podCIDRs'));
  if (format === FORMAT && PHASES.includes(valueAt(state, 'phase')) && ['from', 'to'].every(isSide))
    return state as MigrationState;
  throw new NetloomError('record-damaged', `${where} does not hold the state of a migration.`, {
    hint: 'Restore its earlier value. docs/stored-state.md has the format.',
  });
}

export async function saveMigration(
  { kube, signal }: Session,
  state: MigrationState | undefined,
): Promise<void> {
  const annotations = { [KEY]: state ? JSON.stringify({ format: FORMAT, ...state }) : null };
  const address = { resource: NAMESPACES, name: RECORD_NAMESPACE };
  await kube.patch(address, { metadata: { annotations } }, { signal });
}

export function turnOf({ metadata }: KubeObject): NodeTurn | undefined {
  const turn = metadata.annotations?.[KEY];
  return turn === undefined ? undefined : turn === 'moved' ? turn : 'moving';
}

export function saveTurn(
  session: Session,
  name: string,
  turn: NodeTurn | undefined,
): Promise<void> {
  const patch = { metadata: { annotations: { [KEY]: turn ?? null } } };
  return patchIfPresent(session, { resource: NODES, name }, patch);
}

export function statusOfMigration(text: string, nodes: readonly KubeObject[]): MigrationStatus {
  const { phase, from, to } = parseMigration(text);
  const at = (turn: NodeTurn | undefined): string[] =>
    nodes.filter((node) => turnOf(node) === turn).map(({ metadata }) => metadata.name);
  const progress = { moved: at('moved'), moving: at('moving'), waiting: at(undefined) };
  return { from: from.provider, to: to.provider, phase, ...progress };
}

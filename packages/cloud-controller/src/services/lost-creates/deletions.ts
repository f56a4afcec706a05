import type { KubeObject } from '@netloom/core';
import { isKubeError, LEASES, type Kube } from '@netloom/kube';
import pLimit from 'p-limit';
import type { Settings } from '../../model/settings.js';
import type { Runtime } from '../../runtime/index.js';
import type { Service } from '../service.js';
import { bounded, formatDeletions, parseDeletions, type Deletion } from './formats.js';

export const DELETIONS_ANNOTATION = 'netloom.dev/deleted-services';
const MAX_CONFLICTS = 5;

/** The leader's Lease is the one object that outlives a Service and that the controller may write. */
export interface RecordStore {
  readonly kube: Pick<Kube, 'get' | 'create' | 'replace' | 'serverTime'>;
  readonly lease: Settings['lease'];
}

export interface Deletions {
  /** From the API server. */
  read(): Promise<readonly Deletion[]>;
  /** Resolves with the reason if the controller is not allowed to. */
  add(service: Service, creates: readonly string[]): Promise<string | undefined>;
  /** Calls `onFound` before the record goes, so that nothing is lost in between. */
  revoke(uid: string, onFound: (deletion: Deletion) => void): Promise<void>;
  /** Drops those that are too old. */
  prune(): Promise<void>;
  /** Whether any was recorded in the last so many milliseconds. */
  hasRecent(withinMs: number): boolean;
}

export function createDeletions(
  { signal, log }: Runtime,
  store: RecordStore | undefined,
): Deletions {
  if (!store) return NONE;
  const { kube, lease } = store;
  const address = { resource: LEASES, ...lease };
  const remedy = `Allow the controller to get, create and update the Lease ${lease.namespace}/${lease.name}.`;
  const now = (): number => kube.serverTime().getTime();
  const inTurn = pLimit(1);
  let last: readonly Deletion[] | undefined;

  const storedIn = (live: KubeObject | undefined): Deletion[] =>
    parseDeletions(live?.metadata.annotations?.[DELETIONS_ANNOTATION]);

  async function load(): Promise<readonly Deletion[]> {
    try {
      return (last = storedIn(await kube.get(address, { signal })));
    } catch (error) {
      if (!isKubeError(error, 403)) throw error;
      const message = 'Cannot read the recorded deletions, so late arrivals are only reported';
      if (!last) log.warning(message, { hint: remedy });
      return (last = []);
    }
  }

  /** The leader renews the same object every few seconds. */
  async function change(edit: (all: Deletion[]) => Deletion[]): Promise<void> {
    for (let conflicts = 0; ; conflicts++) {
      const live = await kube.get(address, { signal });
      const next = bounded(edit(storedIn(live)), now());
      const text = formatDeletions(next);
      const { [DELETIONS_ANNOTATION]: before, ...others } = live?.metadata.annotations ?? {};
      const annotations = text ? { ...others, [DELETIONS_ANNOTATION]: text } : others;
      const base = live ?? { apiVersion: LEASES.apiVersion, kind: LEASES.kind, metadata: lease };
      const object = { ...base, metadata: { ...base.metadata, annotations } };
      try {
        if (text !== before) await kube[live ? 'replace' : 'create'](address, object, { signal });
        last = next;
        return;
      } catch (error) {
        // The write may have landed without its answer.
        last = undefined;
        if (!isKubeError(error, 409) || conflicts >= MAX_CONFLICTS) throw error;
      }
    }
  }

  const known = async (): Promise<readonly Deletion[]> => last ?? inTurn(() => last ?? load());

  return {
    read: async () => bounded(await inTurn(load), now()),
    hasRecent: (withinMs) => !!last?.some(({ at }) => now() - at < withinMs),
    async add({ namespace, name, uid }, creates) {
      if ((await known()).some((one) => one.uid === uid)) return undefined;
      const deletion = { namespace, name, uid, at: now(), creates };
      try {
        await inTurn(change, (all) => [...all.filter((one) => one.uid !== uid), deletion]);
        return undefined;
      } catch (error) {
        // A 404 is for a namespace that does not exist.
        if (isKubeError(error, 403, 404)) return remedy;
        throw error;
      }
    },
    async revoke(uid, onFound) {
      const deletion = (await known()).find((one) => one.uid === uid);
      if (!deletion) return;
      onFound(deletion);
      await inTurn(change, (all) => all.filter((one) => one.uid !== uid));
    },
    async prune() {
      const all = await known();
      if (bounded(all, now()).length < all.length) await inTurn(change, (stored) => stored);
    },
  };
}

const NONE: Deletions = {
  read: async () => [],
  add: async () => undefined,
  revoke: async () => undefined,
  prune: async () => undefined,
  hasRecent: () => false,
};

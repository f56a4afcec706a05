import { randomBytes } from 'node:crypto';
import { isNetloomError, messageOf, NetloomError, valueAt, type KubeObject } from '@netloom/core';
import { sleep, withTimeout } from '@netloom/io/abort';
import { listed } from '@netloom/io/names';
import { isKubeError, type Kube } from '@netloom/kube';
import { itemsOf } from '../model/collections.js';
import { PROBE_LABEL } from '../pods/objects.js';
import { HOLD_MS, holderAnnotation, isAbandoned, NAME_PREFIX, thisProcess } from './holder.js';
import { NAMESPACES, type Connection } from './resources.js';

const RENEW_MS = HOLD_MS / 6;
/** The namespace controller waits 5 s before it begins. */
const REMOVAL_MS = 15_000;
const REMOVAL_MS_PER_POD = 30;
const POLL_MS = 150;
const MAX_POLL_MS = 2000;

export function newNamespaceName(): string {
  return NAME_PREFIX + randomBytes(5).toString('hex');
}

export interface HeldNamespace {
  /** Never rejects. `pods` is how many it holds, since each takes time to delete. */
  release(pods: number): Promise<void>;
}

/**
 * Makes the namespace, keeps it marked as in use, and deletes those that killed runs have left.
 * It takes no signal: a create that was cut short might leave a namespace that nobody deletes.
 */
export async function holdNamespace(
  kube: Kube,
  name: string,
  onWarning: (message: string) => void,
): Promise<HeldNamespace> {
  const self = thisProcess();
  const address = { resource: NAMESPACES, name };
  const annotations = (): Record<string, string> => holderAnnotation(self, kube.serverTime());
  const metadata = { name, labels: { [PROBE_LABEL]: name }, annotations: annotations() };
  const own = await kube
    .create(address, { apiVersion: 'v1', kind: 'Namespace', metadata })
    .catch(async (error: unknown) => {
      // The name is random, so this is our own first attempt, whose reply was lost.
      const made = isKubeError(error, 409) ? await kube.get(address) : undefined;
      if (!made) throw error;
      return made;
    });
  const renew = (): Promise<KubeObject> =>
    kube.patch(address, { metadata: { uid: own.metadata.uid, annotations: annotations() } });
  // If one renewal fails, five more are due before the hold ends.
  const timer = setInterval(() => void renew().catch(() => undefined), RENEW_MS).unref();
  const swept = sweep(kube, onWarning);

  return {
    async release(pods) {
      clearInterval(timer);
      const going = new Set([name, ...(await swept)]);
      try {
        await withTimeout(REMOVAL_MS + pods * REMOVAL_MS_PER_POD, [], async (signal) => {
          await kube.delete(address, { uid: own.metadata.uid, signal });
          for (const one of going) {
            await untilGone({ kube, signal }, one, Math.min(POLL_MS + pods, MAX_POLL_MS));
            going.delete(one);
          }
        });
      } catch (error) {
        const cause = isNetloomError(error) ? error.message : 'It may still be terminating.';
        onWarning(`The namespace ${listed([...going])} has not been deleted yet. ${cause}`);
      }
    },
  };
}

/** A broken network often takes an aggregated API with it, and then no namespace can finish ending. */
async function untilGone(
  { kube, signal }: Connection,
  name: string,
  pollMs: number,
): Promise<void> {
  for (;;) {
    const namespace = await kube.get({ resource: NAMESPACES, name }, { signal });
    if (!namespace) return;
    const stuck = itemsOf(valueAt(namespace, 'status', 'conditions')).find(
      (one) =>
        valueAt(one, 'status') === 'True' && String(valueAt(one, 'type')).endsWith('Failure'),
    );
    if (stuck) {
      const message = `Kubernetes will finish once this is fixed: ${String(valueAt(stuck, 'message'))}`;
      throw new NetloomError('namespace-stuck', message);
    }
    await sleep(pollMs, signal);
  }
}

/** Resolves to the names of those that it deleted. */
async function sweep(kube: Kube, onWarning: (message: string) => void): Promise<string[]> {
  const self = thisProcess();
  const isLeft = (namespace: KubeObject): boolean =>
    !namespace.metadata.deletionTimestamp && isAbandoned(namespace, self, kube.serverTime());
  try {
    const found = await kube.list(NAMESPACES, { labelSelector: PROBE_LABEL, metadataOnly: true });
    return await Promise.all(
      found.filter(isLeft).map(async ({ metadata: { name, uid } }) => {
        await kube.delete({ resource: NAMESPACES, name }, { uid });
        return name;
      }),
    );
  } catch (error) {
    onWarning(`Namespaces left by earlier runs, if any, were not removed. ${messageOf(error)}`);
    return [];
  }
}

import { createHmac, scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import type { PlanBasis } from '../model/operations.js';
import { canonical } from './format.js';

/**
 * Namespaces that cannot be deleted. The UID of `kube-system` alone would not do as a key, as it is
 * written into the cloud's tags.
 */
const LASTING = ['kube-system', 'default', 'kube-public'];
const BYTES = 16;

export interface Digests {
  /** For what holds no secret. Its key lasts as long as the cluster. */
  plain(value: unknown): string;
  /** For what may hold one. Its key changes with the release records. */
  secret(value: unknown): Promise<string>;
}

/** Digests whose keys are random values that the cluster has already, and that Netloom never prints. */
export function digestsFor({ namespaces, records }: PlanBasis['cluster']): Digests {
  const lasting = LASTING.map((name) => namespaces.get(name)).join();
  const recordUids = records.flatMap(({ uid }) => uid ?? []);
  const hmac = (key: string, value: unknown): string =>
    createHmac('sha256', key).update(canonical(value)).digest().toString('hex', 0, BYTES);
  return {
    plain: (value) => hmac(lasting, value),
    async secret(value) {
      if (recordUids.length > 0) return hmac([lasting, ...recordUids].join(), value);
      // More people may read Namespaces than Secrets, so each guess is made costly for them.
      const derive = promisify<string, string, number, Buffer>(scrypt);
      return (await derive(canonical(value), lasting, BYTES)).toString('hex');
    },
  };
}

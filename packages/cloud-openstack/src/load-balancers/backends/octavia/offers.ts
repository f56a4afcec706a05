// What the cloud's operator has enabled in Octavia.
import type { CloudCall } from '@netloom/core/cloud';
import * as z from 'zod';
import type { Service } from '../../../client/index.js';
import type { Offer } from '../../model/index.js';
import { AMPHORA, OVN } from './capabilities.js';
import { ifWithheld } from './replies.js';

const offerSchema = z.object({
  id: z.string().optional(),
  name: z.string(),
  enabled: z.boolean().nullish(),
});

/** Undefined if the list is forbidden, or if Octavia or a gateway before it has none. */
export async function offered(
  service: Service,
  kind: Offer,
  { signal }: CloudCall,
): Promise<string[] | undefined> {
  const all = await service
    .list({
      operation: `${kind.slice(0, -1)}_list`,
      path: ['lbaas', kind.replace('_', '')],
      collection: kind,
      item: offerSchema,
      signal,
    })
    .catch(ifWithheld);
  return all?.filter(({ enabled }) => enabled !== false).map(({ id, name }) => id ?? name);
}

/**
 * Octavia does not say which provider is its default, and a request is right only for a known one.
 * Upstream always asks for amphora. Where a vendor's may be the default, the cloud is left to choose.
 */
export function defaultAmong(
  providers: readonly string[],
  method: string | undefined,
): string | undefined {
  if (providers.length === 1) return providers[0];
  if (providers.some((name) => name !== OVN && !AMPHORA.includes(name))) return undefined;
  // Amphora does not have this method, so whoever sets it counts on ovn.
  if (method === 'SOURCE_IP_PORT' && providers.includes(OVN)) return OVN;
  return AMPHORA.find((name) => providers.includes(name));
}

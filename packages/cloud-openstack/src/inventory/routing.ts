import type { InventoryItem } from '@netloom/core/cloud';
import type { ClientCall } from '../client/index.js';
import type { ProjectPort } from '../load-balancers/index.js';
import { canonical } from '../network/index.js';
import { readRouter } from '../routes/index.js';

/** A single address is a virtual IP, and never a node's pod range. */
const RANGE = /^[\d.]+\/(?!32$)|:.*\/(?!128$)/;

/** The router's routes, and the ranges that servers may send from. Neither bears a mark. */
export async function listRouting(
  call: ClientCall,
  routerId: string | undefined,
  ports: readonly ProjectPort[],
): Promise<InventoryItem[]> {
  if (!routerId) return [];
  const { routes } = await readRouter(call, routerId);
  const inUse = ports.filter(({ device_id }) => device_id !== '');
  const held = new Set(
    inUse.flatMap(({ fixed_ips }) => fixed_ips.map(({ ip_address = '' }) => canonical(ip_address))),
  );
  return [
    ...routes.map(({ destination, nexthop }) => ({
      kind: 'route',
      id: routerId,
      detail: `${destination} via ${nexthop}`,
      podRange: { cidr: canonical(destination), leadsToServer: held.has(canonical(nexthop)) },
    })),
    ...ports.flatMap(({ id, device_id, allowed_address_pairs: pairs }) =>
      (pairs ?? [])
        .filter(({ ip_address }) => RANGE.test(ip_address))
        .map(({ ip_address }) => ({
          kind: 'address pair',
          id,
          detail: ip_address,
          podRange: { cidr: canonical(ip_address), leadsToServer: device_id !== '' },
        })),
    ),
  ];
}

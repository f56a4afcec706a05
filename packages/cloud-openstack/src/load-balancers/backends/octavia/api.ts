import type { CloudCall } from '@netloom/core/cloud';
import * as z from 'zod';
import { mapConcurrently, type Service } from '../../../client/index.js';
import type { Backend, FoundListener, FoundPool, ListenerOutline } from '../../model/index.js';
import { requestFor } from './bodies.js';
import {
  balancerSchema,
  createdSchema,
  listenerSchema,
  memberSchema,
  monitorSchema,
  poolSchema,
} from './replies.js';
import { progressOf } from './status-tree.js';

/** The requests of the LBaaS v2 API, which Octavia took over from Neutron. */
export function lbaasV2Api(service: Service, projectId: string): Omit<Backend, 'capabilities'> {
  return {
    async list(filter, { signal }) {
      const { name, tag, anyTag, vipAddress, vipPortId } = filter;
      const all = await service.list({
        operation: 'loadbalancer_list',
        path: ['lbaas', 'loadbalancers'],
        // An administrator is shown every project's.
        query: {
          ...(name !== undefined && { name }),
          ...(tag && { tags: tag }),
          ...(anyTag && { 'tags-any': anyTag.join(',') }),
          ...(vipAddress && { vip_address: vipAddress }),
          ...(vipPortId && { vip_port_id: vipPortId }),
          project_id: projectId,
        },
        collection: 'loadbalancers',
        item: balancerSchema,
        signal,
      });
      return all
        .filter((found) => found !== undefined)
        .filter((found) => name === undefined || found.name === name)
        .filter(({ tags }) => !tag || tags.includes(tag))
        .filter(({ tags }) => !anyTag || anyTag.some((one) => tags.includes(one)))
        .filter(({ vip }) => !vipAddress || vip.address === vipAddress)
        .filter(({ vip }) => !vipPortId || vip.portId === vipPortId);
    },
    async get(id, { signal }) {
      const reply = await service.find({
        operation: 'loadbalancer_get',
        path: ['lbaas', 'loadbalancers', id],
        reply: z.object({ loadbalancer: balancerSchema }),
        signal,
      });
      return reply?.loadbalancer;
    },
    listeners: (balancerId, call) => readListeners(service, balancerId, call),
    execute(balancerId, operation, { signal, onWrite }) {
      const { path, ...request } = requestFor(balancerId, operation);
      return service.write<string | undefined>({
        ...request,
        operation: operation.kind
          .replace('balancer', 'loadbalancer')
          .split('-')
          .reverse()
          .join('_'),
        path: ['lbaas', ...path],
        reply: 'makes' in operation ? createdSchema : z.unknown().transform(() => undefined),
        signal,
        onWrite,
      });
    },
  };
}

function listParts<T>(
  service: Service,
  balancerId: string,
  [collection, item]: readonly [string, z.ZodType<T>],
  { signal }: CloudCall,
): Promise<T[]> {
  return service.list({
    operation: `${collection.slice(0, -1)}_list`,
    path: ['lbaas', collection],
    query: { loadbalancer_id: balancerId },
    collection,
    item,
    signal,
  });
}

async function listListeners(
  service: Service,
  balancerId: string,
  call: CloudCall,
): Promise<(Omit<FoundListener, 'pool'> & { readonly poolId: string })[]> {
  const all = await listParts(service, balancerId, ['listeners', listenerSchema], call);
  return all.flatMap(({ balancerIds, ...one }) => (balancerIds.includes(balancerId) ? [one] : []));
}

async function readListeners(
  service: Service,
  balancerId: string,
  call: CloudCall,
): Promise<FoundListener[]> {
  const [listeners, pools] = await Promise.all([
    listListeners(service, balancerId, call),
    listParts(service, balancerId, ['pools', poolSchema], call),
  ]);
  return mapConcurrently(listeners, async ({ poolId, ...listener }) => {
    const pool = pools.find(({ id }) => id === poolId);
    return { ...listener, pool: pool && (await readPool(service, pool, call)) };
  });
}

/** The status tree shows neither a listener's port nor its tags, which say whose it is. */
export async function readOutline(
  service: Service,
  balancerId: string,
  call: CloudCall,
): Promise<ListenerOutline[] | undefined> {
  const [listeners, progress] = await Promise.all([
    listListeners(service, balancerId, call),
    progressOf(service, balancerId, call),
  ]);
  const pools = progress?.readyPools;
  if (!pools) return undefined;
  return listeners.map(({ poolId, ...listener }) => ({
    ...listener,
    pool: pools.find(({ id }) => id === poolId),
  }));
}

async function readPool(
  service: Service,
  { monitorId, ...pool }: z.infer<typeof poolSchema>,
  { signal }: CloudCall,
): Promise<FoundPool> {
  const members = await service.list({
    operation: 'member_list',
    path: ['lbaas', 'pools', pool.id, 'members'],
    collection: 'members',
    item: memberSchema,
    signal,
  });
  if (!monitorId) return { ...pool, members };
  const reply = await service.find({
    operation: 'monitor_get',
    path: ['lbaas', 'healthmonitors', monitorId],
    reply: z.object({ healthmonitor: monitorSchema }),
    signal,
  });
  return { ...pool, members, monitor: reply?.healthmonitor };
}

// Octavia's status tree, which shows a load balancer and all its parts in one reply.
import type { CloudCall } from '@netloom/core/cloud';
import * as z from 'zod';
import type { Service } from '../../../client/index.js';
import { canonical } from '../../../network/index.js';
import type { Progress } from '../../model/index.js';
import { ifWithheld } from './replies.js';

const ready = z.object({ id: z.string(), provisioning_status: z.literal('ACTIVE') });
const readyMember = ready
  .extend({ address: z.string(), protocol_port: z.number() })
  .transform(({ id, address, protocol_port: port }) => ({ id, address: canonical(address), port }));
const readyPool = ready
  .extend({ members: z.array(readyMember), health_monitor: ready.nullish() })
  .transform(({ id, members, health_monitor }) => ({ id, members, monitorId: health_monitor?.id }));
/** A tree that leaves out a level says nothing of what is on it. */
const readyListeners = z.array(ready.extend({ pools: z.array(readyPool).min(1) })).min(1);

const treeSchema = z.object({
  statuses: z.object({
    loadbalancer: z.object({ provisioning_status: z.string(), listeners: z.unknown().optional() }),
  }),
});

/** Undefined unless it is ready or busy: only the load balancer itself proves that it has failed, or is gone. */
export async function progressOf(
  service: Service,
  id: string,
  { signal }: CloudCall,
): Promise<Progress | undefined> {
  const reply = await service
    .read({
      operation: 'loadbalancer_status',
      path: ['lbaas', 'loadbalancers', id, 'status'],
      reply: z.unknown(),
      signal,
    })
    .catch(ifWithheld);
  const tree = treeSchema.safeParse(reply).data?.statuses.loadbalancer;
  if (tree?.provisioning_status.startsWith('PENDING_')) return { state: 'busy' };
  if (tree?.provisioning_status !== 'ACTIVE') return undefined;
  const listeners = readyListeners.safeParse(tree.listeners).data;
  return { state: 'ready', readyPools: listeners?.flatMap(({ pools }) => pools) };
}

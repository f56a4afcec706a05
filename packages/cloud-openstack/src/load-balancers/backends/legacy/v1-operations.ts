import type { CloudCall } from '@netloom/core/cloud';
import type { DesiredBalancer, Member, PoolSettings } from '../../model/balancer.js';
import type { BalancerOperation } from '../../model/operations.js';
import { fixedPort } from '../../spec/support.js';
import { V1_CAPABILITIES } from './capabilities.js';
import { addMonitor, deleteStrayMonitors, removeMonitor, updateMonitor } from './v1-monitors.js';
import type { V1Resources } from './v1-resources.js';

const ENABLED = { admin_state_up: true };

/** No step waits between its requests: this API takes writes to anything that is not being deleted. */
export async function execute(
  api: V1Resources,
  poolId: string,
  operation: BalancerOperation,
  call: CloudCall,
): Promise<string | undefined> {
  switch (operation.kind) {
    case 'create-balancer':
      return createBalancer(api, operation.balancer, call);
    case 'delete-balancer':
      await deleteBalancer(api, poolId, call);
      break;
    case 'update-listener': {
      // An update that leaves the persistence out removes it.
      const { session_persistence } = (await api.vips.find(operation.listenerId, call)) ?? {};
      const connection_limit = operation.listener.connectionLimit;
      await api.vips.update(
        operation.listenerId,
        { connection_limit, session_persistence, ...ENABLED },
        call,
      );
      break;
    }
    case 'update-pool': {
      await api.pools.update(poolId, { lb_method: operation.pool.method, ...ENABLED }, call);
      const vipId = (await api.pools.find(poolId, call))?.vip_id;
      if (vipId) await api.vips.update(vipId, persistenceOf(operation.pool), call);
      break;
    }
    case 'create-member':
      await addMember(api, poolId, operation.member, call);
      break;
    case 'delete-member':
      await api.members.delete(operation.memberId, call);
      break;
    case 'create-monitor':
      await addMonitor(api, poolId, operation.monitor, call);
      break;
    case 'update-monitor':
      await updateMonitor(api, poolId, operation, call);
      break;
    case 'delete-monitor':
      await removeMonitor(api, poolId, operation.monitorId, call);
      break;
    default:
      throw fixedPort(V1_CAPABILITIES);
  }
  return undefined;
}

/** The VIP comes second, since from then on a later pass can finish the rest. */
async function createBalancer(
  api: V1Resources,
  desired: DesiredBalancer,
  call: CloudCall,
): Promise<string | undefined> {
  const { name, description, provider, vip, listeners } = desired;
  const [listener] = listeners;
  if (!listener) throw fixedPort(V1_CAPABILITIES);
  const { pool, protocol } = listener;
  const common = { name, description, protocol, subnet_id: vip.subnetId };
  const made = await api.pools.create({ ...common, provider, lb_method: pool.method }, call);
  const poolId = made?.id ?? 'new-pool';
  await api.vips.create(
    {
      ...common,
      pool_id: poolId,
      address: vip.address,
      protocol_port: listener.port,
      connection_limit: listener.connectionLimit,
      ...persistenceOf(pool),
    },
    call,
  );
  for (const member of pool.members ?? []) await addMember(api, poolId, member, call);
  if (pool.monitor) await addMonitor(api, poolId, pool.monitor, call);
  return made?.id;
}

/** The pool goes last, since the rest is found through it. It takes its members along. */
async function deleteBalancer(api: V1Resources, poolId: string, call: CloudCall): Promise<void> {
  const pool = await api.pools.find(poolId, call);
  if (!pool) return;
  for (const id of pool.health_monitors) await removeMonitor(api, poolId, id, call);
  await deleteStrayMonitors(api, poolId, call);
  if (pool.vip_id) await api.vips.delete(pool.vip_id, call);
  await api.pools.delete(poolId, call);
}

function addMember(
  api: V1Resources,
  poolId: string,
  { address, port }: Member,
  call: CloudCall,
): Promise<unknown> {
  return api.members.create({ pool_id: poolId, address, protocol_port: port }, call);
}

function persistenceOf({ sticky }: PoolSettings): Record<string, unknown> {
  return { session_persistence: sticky ? { type: 'SOURCE_IP' } : null };
}

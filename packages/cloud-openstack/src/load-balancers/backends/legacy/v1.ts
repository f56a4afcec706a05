// LBaaS v1 has a pool with at most one VIP. The pool stands for the load balancer too, and gives it
// its ID; the VIP is its address and its one listener.
import type { CloudCall } from '@netloom/core/cloud';
import { mapConcurrently, NEUTRON, type Client } from '../../../client/index.js';
import type { Backend } from '../../model/backend.js';
import type { FoundBalancer, FoundListener } from '../../model/balancer.js';
import { V1_CAPABILITIES } from './capabilities.js';
import { checksOnly } from './v1-monitors.js';
import { execute } from './v1-operations.js';
import { v1Resources, type V1Pool, type V1Resources, type V1Vip } from './v1-resources.js';

export function lbaasV1(client: Client): Backend {
  const api = v1Resources(client.service(NEUTRON));
  const vipOf = async (pool: V1Pool, call: CloudCall): Promise<V1Vip | undefined> =>
    pool.vip_id ? api.vips.find(pool.vip_id, call) : undefined;
  return {
    capabilities: () => Promise.resolve(V1_CAPABILITIES),
    async list({ name }, call) {
      if (name === undefined) return [];
      // An administrator is shown every project's.
      const pools = await api.pools.list({ name, tenant_id: client.project.id }, call);
      const named = pools.filter((pool) => pool.name === name);
      return mapConcurrently(named, async (pool) => balancerOf(pool, await vipOf(pool, call)));
    },
    async get(id, call) {
      const pool = await api.pools.find(id, call);
      return pool && balancerOf(pool, await vipOf(pool, call));
    },
    async listeners(id, call) {
      const pool = await api.pools.find(id, call);
      const vip = pool && (await vipOf(pool, call));
      return pool && vip ? [await readListener(api, pool, vip, call)] : [];
    },
    execute: (poolId, operation, call) => execute(api, poolId, operation, call),
  };
}

function balancerOf(pool: V1Pool, vip: V1Vip | undefined): FoundBalancer {
  // A pool without a VIP is what a creation or a deletion leaves if it is cut short.
  const statuses = [pool.status, vip?.status ?? 'ERROR'];
  const pending = statuses.some((status) => status.startsWith('PENDING'));
  return {
    id: pool.id,
    name: pool.name,
    description: vip?.description || pool.description,
    tags: [],
    state: pending ? 'busy' : statuses.includes('ERROR') ? 'failed' : 'ready',
    provider: pool.provider || undefined,
    vip: {
      subnetId: vip?.subnet_id ?? pool.subnet_id,
      portId: vip?.port_id ?? '',
      address: vip?.address ?? '',
    },
  };
}

async function readListener(
  api: V1Resources,
  pool: V1Pool,
  vip: V1Vip,
  call: CloudCall,
): Promise<FoundListener> {
  const members = await api.members.list({ pool_id: pool.id }, call);
  const [monitorId] = pool.health_monitors.toSorted();
  const monitor = monitorId ? await api.monitors.find(monitorId, call) : undefined;
  return {
    id: vip.id,
    name: vip.name,
    protocol: vip.protocol,
    port: vip.protocol_port,
    disabled: vip.admin_state_up === false,
    connectionLimit: vip.connection_limit ?? -1,
    pool: {
      id: pool.id,
      name: pool.name,
      protocol: pool.protocol,
      disabled: pool.admin_state_up === false,
      method: pool.lb_method,
      sticky: vip.session_persistence?.type === 'SOURCE_IP',
      members: members
        .filter(({ pool_id }) => pool_id === pool.id)
        .map(({ id, address, protocol_port, status, admin_state_up }) => ({
          id,
          name: '',
          address,
          port: protocol_port,
          failed: status === 'ERROR',
          disabled: admin_state_up === false,
        })),
      monitor: monitor && {
        id: monitor.id,
        name: '',
        disabled: monitor.admin_state_up === false && checksOnly(monitor, pool.id),
        type: monitor.type,
        delay: monitor.delay,
        timeout: monitor.timeout,
        maxRetries: monitor.max_retries,
      },
    },
  };
}

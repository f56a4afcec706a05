import type { LoadBalancer, Member, OctaviaResource } from '../../test-cloud/resources.js';
import type { Store } from '../store.js';

function statusOf({ id, name, provisioning_status, operating_status }: OctaviaResource) {
  return { id, name, provisioning_status, operating_status };
}

function memberStatus(member: Member) {
  return { address: member.address, protocol_port: member.protocol_port, ...statusOf(member) };
}

/** A pool that no listener uses is not in it. */
export function statusTree({ listeners, pools, members, monitors }: Store, balancer: LoadBalancer) {
  const poolTree = (pool: OctaviaResource) => {
    const [monitor] = monitors.all(({ pool_id }) => pool_id === pool.id);
    return {
      ...statusOf(pool),
      ...(monitor && { health_monitor: statusOf(monitor) }),
      members: members.inPool(pool.id).map(memberStatus),
    };
  };
  return {
    ...statusOf(balancer),
    listeners: listeners
      .all(({ loadbalancer_id }) => loadbalancer_id === balancer.id)
      .map((listener) => ({
        ...statusOf(listener),
        pools: pools.all(({ id }) => id === listener.default_pool_id).map(poolTree),
      })),
  };
}

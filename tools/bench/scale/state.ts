// Whether a testbed is as it should be. The cloud's store is read directly, which costs it no call.
import { setTimeout as sleep } from 'node:timers/promises';
import { addressOf, isInitialised, isRouted } from '../cloud-cluster.js';
import type { Testbed } from './testbed.js';

export function nodesAreInitialised({ cluster: { nodes }, machines }: Testbed): boolean {
  return (
    nodes.size === machines.length &&
    machines.every(({ name, serverId, address }) => {
      const node = nodes.get(name);
      return (
        isInitialised(node) &&
        node?.spec?.providerID === `openstack:///${serverId}` &&
        node.status?.addresses?.[0]?.address === address
      );
    })
  );
}

function nodesAreRouted({ cluster, cloud, machines }: Testbed): boolean {
  const hops = new Map(cloud.router.routes.map((route) => [route.destination, route.nexthop]));
  const pairs = new Map(
    cloud.store.ports.all().map((port) => [port.device_id, port.allowed_address_pairs]),
  );
  return (
    cloud.router.routes.length === machines.length &&
    machines.every(
      ({ name, serverId, address, podCIDR }) =>
        isRouted(cluster.nodes.get(name)) &&
        hops.get(podCIDR) === address &&
        pairs.get(serverId)?.[0]?.ip_address === podCIDR,
    )
  );
}

/** Octavia refuses a member twice in one pool, so the count shows that each pool has every node. */
function servicesAreBalanced({ cluster, cloud: { store }, machines, size }: Testbed): boolean {
  const addresses = new Set(machines.map(({ address }) => address));
  return (
    [...cluster.services.values()].filter(addressOf).length === size.services &&
    store.pools.size === size.services * size.ports &&
    store.members.size === store.pools.size * machines.length &&
    store.members
      .all()
      .every((member) => member.provisioning_status === 'ACTIVE' && addresses.has(member.address))
  );
}

/** Beside the default group, each node's port is in one for each Service. */
function nodesAreInGroups({ cloud, machines, size }: Testbed): boolean {
  return machines.every(
    ({ serverId }) => cloud.portsOf(serverId)[0]?.security_groups.length === size.services + 1,
  );
}

export const untilServed = (testbed: Testbed): Promise<void> =>
  untilAll(testbed, 'routes and members', [nodesAreRouted, servicesAreBalanced]);

export const untilAdmitted = (testbed: Testbed): Promise<void> =>
  untilAll(testbed, 'security groups and members', [nodesAreInGroups, servicesAreBalanced]);

function untilAll(
  testbed: Testbed,
  what: string,
  more: readonly ((testbed: Testbed) => boolean)[],
): Promise<void> {
  const checks = [nodesAreInitialised, ...more];
  return testbed.cluster.until(`${what} for every node`, async () => {
    // These checks are not cheap, and the simulated cloud shares their thread.
    await sleep(250);
    return checks.every((holds) => holds(testbed));
  });
}

/** Resolves once the cloud has had no call for this long. */
export function untilIdle({ cluster, cloud }: Testbed, idleMs: number): Promise<void> {
  let calls = -1;
  let since = 0;
  return cluster.until('the calls to cease', () => {
    const now = cloud.requests().length;
    if (now !== calls) [calls, since] = [now, performance.now()];
    return performance.now() - since >= idleMs;
  });
}

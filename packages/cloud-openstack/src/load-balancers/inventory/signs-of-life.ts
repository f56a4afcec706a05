// Nothing can prove that a cluster is gone. These are the signs that it is not.
import { serverPages } from '../../instances/index.js';
import { canonical, portsHolding } from '../../network/index.js';
import type { ReconcileContext } from '../model/index.js';
import { groupItem, type Evidence } from './snapshot.js';

const NAMED = 3;

export async function signsOfLife(
  context: ReconcileContext,
  { listeners, groups, ports }: Evidence,
  clusterUid: string,
): Promise<string[]> {
  const balancerAt = new Map(
    [...listeners].flatMap(([id, own]) =>
      own
        .flatMap(({ pool }) => pool?.members ?? [])
        .map(({ address }) => [canonical(address), id] as const),
    ),
  );
  const groupIds = groups
    .filter((one) => groupItem(one)?.service?.clusterUid === clusterUid)
    .map(({ id }) => id);
  const guarded = ports.filter(({ security_groups }) =>
    security_groups?.some((id) => groupIds.includes(id)),
  );
  if (balancerAt.size + guarded.length === 0) return [];

  const servers = new Map<string, { name: string; held: string[] }>();
  for await (const page of serverPages(context, undefined)) {
    for (const { id, name, addresses } of page) {
      const held = Object.values(addresses).flatMap((list) => list.map(({ addr }) => addr));
      servers.set(id, { name: `Server ${name} (${id})`, held });
    }
  }
  // Nova's addresses can lag behind Neutron's. It also leaves out the servers of another project, or of a cell that is down.
  const holders = await portsHolding(context, [...balancerAt.keys()]);
  for (const { device_id: id, device_owner, fixed_ips } of [...holders, ...guarded]) {
    if (id && !servers.has(id) && device_owner?.startsWith('compute:'))
      servers.set(id, { name: `Server ${id}`, held: [] });
    servers.get(id)?.held.push(...fixed_ips.flatMap(({ ip_address }) => ip_address ?? []));
  }
  const signs = [...servers].flatMap(([id, { name, held }]) => {
    const member = held.map(canonical).find((address) => balancerAt.has(address));
    if (member)
      return `${name} has the address ${member}, a member of load balancer ${balancerAt.get(member)}.`;
    const isGuarded = guarded.some(({ device_id }) => device_id === id);
    return isGuarded ? `${name} is in one of the cluster's security groups.` : [];
  });
  const more =
    signs.length > NAMED ? [`The same holds for ${signs.length - NAMED} more servers.`] : [];
  const remedy =
    "If the cluster is gone, delete its servers first. If a server only has an old node's address, delete that member by hand.";
  return signs.length > 0 ? [[...signs.slice(0, NAMED), ...more, remedy].join(' ')] : [];
}

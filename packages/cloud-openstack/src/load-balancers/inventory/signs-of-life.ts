// Nothing can prove that a cluster is gone. These are the signs that it is not.
import { mapConcurrently } from '../../client/index.js';
import { serverPages, type Server } from '../../instances/index.js';
import { portsHolding } from '../../network/index.js';
import type { ReconcileContext } from '../model/index.js';
import { groupItem, marksOn, type Snapshot } from './snapshot.js';

const NAMED = 3;

export async function signsOfLife(
  context: ReconcileContext,
  { balancers, groups, ports }: Snapshot,
  clusterUid: string,
): Promise<string[]> {
  const own = balancers.filter((one) =>
    marksOn(one).some((mark) => mark.clusterUid === clusterUid),
  );
  const members = await mapConcurrently(own, async ({ id }) =>
    (await context.backend.listeners(id, context))
      .flatMap(({ pool }) => pool?.members ?? [])
      .map(({ address }) => ({ address, balancerId: id })),
  );
  const groupIds = groups
    .filter((one) => groupItem(one)?.service?.clusterUid === clusterUid)
    .map(({ id }) => id);
  const guarded = ports.filter(({ security_groups }) =>
    security_groups?.some((id) => groupIds.includes(id)),
  );
  const addresses = [...new Set(members.flat().map(({ address }) => address))];
  if (addresses.length + guarded.length === 0) return [];

  const servers: Server[] = [];
  for await (const page of serverPages(context, undefined)) servers.push(...page);
  // Nova's list of addresses can lag behind Neutron's.
  const holders = await portsHolding(context, addresses);
  const signs = servers.flatMap((server) => {
    const held = [
      ...Object.values(server.addresses).flatMap((list) => list.map(({ addr }) => addr)),
      ...holders
        .filter(({ device_id }) => device_id === server.id)
        .flatMap(({ fixed_ips }) => fixed_ips.map(({ ip_address }) => ip_address)),
    ];
    const member = members.flat().find(({ address }) => held.includes(address));
    const name = `Server ${server.name} (${server.id})`;
    if (member)
      return [
        `${name} has the address ${member.address}, a member of load balancer ${member.balancerId}.`,
      ];
    const isGuarded = guarded.some(({ device_id }) => device_id === server.id);
    return isGuarded ? [`${name} is in one of the cluster's security groups.`] : [];
  });
  const more = signs.length > NAMED ? [`So it is with ${signs.length - NAMED} more servers.`] : [];
  const remedy =
    "If the cluster is gone, delete its servers first. If a server only has an old node's address, delete that member by hand.";
  return signs.length > 0 ? [[...signs.slice(0, NAMED), ...more, remedy].join(' ')] : [];
}

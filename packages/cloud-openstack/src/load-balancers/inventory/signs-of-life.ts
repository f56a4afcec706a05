// Nothing can prove that a cluster is gone. These are the signs that it is not.
import { listBy } from '../../client/index.js';
import { serverPages } from '../../instances/index.js';
import { canonical, floatingIpsOf, portsHolding } from '../../network/index.js';
import type { PoolOutline, ReconcileContext } from '../model/index.js';
import { groupItem, type ProjectPort, type Snapshot } from './snapshot.js';

const NAMED = 3;

/** What a cluster's resources say of its nodes. */
interface Traces {
  /** The ID of a load balancer, by each address that is a member of one. */
  readonly balancerAt: ReadonlyMap<string, string>;
  /** The ports in its security groups. */
  readonly guarded: readonly ProjectPort[];
}

type Listeners = ReadonlyMap<string, readonly { readonly pool?: PoolOutline }[]>;

export function tracesIn(
  { listeners, groups, ports }: Snapshot & { readonly listeners: Listeners },
  clusterUid: string,
): Traces {
  const balancerAt = new Map(
    [...listeners].flatMap(([id, own]) =>
      own
        .flatMap(({ pool }) => pool?.members ?? [])
        .map(({ address }) => [canonical(address), id] as const),
    ),
  );
  const groupIds = new Set(
    groups.filter((one) => groupItem(one)?.service?.clusterUid === clusterUid).map(({ id }) => id),
  );
  const guarded = ports.filter(({ security_groups }) =>
    security_groups?.some((id) => groupIds.has(id)),
  );
  return { balancerAt, guarded };
}

/** A server that has come since the last look at all of them shows in Neutron first, and Neutron can be asked for just these. */
export async function isAnyInUse(
  context: ReconcileContext,
  { balancerAt, guarded }: Traces,
): Promise<boolean> {
  const addresses = [...balancerAt.keys()];
  const ports = [...guarded, ...(await portsHolding(context, addresses))];
  if (ports.some(({ device_id }) => device_id)) return true;
  const floating = await listBy(addresses, (batch) =>
    floatingIpsOf(context.client).list({ floating_ip_address: batch }, context),
  );
  return floating.some((ip) => ip.port_id && balancerAt.has(ip.floating_ip_address));
}

export async function signsOfLife(
  context: ReconcileContext,
  { balancerAt, guarded }: Traces,
): Promise<string[]> {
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
  const guardedIds = new Set(guarded.map(({ device_id }) => device_id));
  const signs = [...servers].flatMap(([id, { name, held }]) => {
    const member = held.map(canonical).find((address) => balancerAt.has(address));
    if (member)
      return `${name} has the address ${member}, a member of load balancer ${balancerAt.get(member)}.`;
    return guardedIds.has(id) ? `${name} is in one of the cluster's security groups.` : [];
  });
  const more =
    signs.length > NAMED ? [`The same holds for ${signs.length - NAMED} more servers.`] : [];
  const remedy =
    "If the cluster is gone, delete its servers first. If a server only has an old node's address, delete that member by hand.";
  return signs.length > 0 ? [[...signs.slice(0, NAMED), ...more, remedy].join(' ')] : [];
}

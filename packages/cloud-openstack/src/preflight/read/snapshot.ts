import { messageOf, type RoutedNode } from '@netloom/core/cloud';
import * as z from 'zod';
import { isRefusal, listBy, NEUTRON, type ClientCall } from '../../client/index.js';
import type { Config } from '../../config/index.js';
import { neutronCollection, portsOf, type Port } from '../../network/index.js';
import { groupSchema, networkSchema, quotaSchema, routerSchema, subnetSchema } from '../model.js';
import type { Listing, Snapshot } from '../model.js';
import { distinct } from '../words.js';
import { attempt, listById } from './listing.js';
import { membersOf, readPorts } from './members.js';

const ROUTER_INTERFACES = [
  'network:router_interface',
  'network:router_interface_distributed',
  'network:ha_router_replicated_interface',
];

const addressed = z.array(z.object({ ip_address: z.string().optional() })).nullish();
const groupMemberSchema = z.object({
  id: z.string(),
  security_groups: z.array(z.string()),
  fixed_ips: addressed,
  allowed_address_pairs: addressed,
});
type GroupMember = z.infer<typeof groupMemberSchema>;
const addressGroupSchema = z.object({ id: z.string(), addresses: z.array(z.string()) });

/** About ten calls, and one more for each further hundred nodes. It never rejects. */
export async function readSnapshot(
  call: ClientCall,
  config: Config,
  nodes: readonly RoutedNode[],
): Promise<Snapshot> {
  const { routerId } = config.route;
  const servers = await readPorts(call, nodes);
  const ports = [...servers.values()].flatMap((one) => (typeof one === 'string' ? [] : one.ports));
  const networkIds = ports.map(({ network_id }) => network_id);
  const [networks, routing, firewall, quota] = await Promise.all([
    readAll(call, 'network', networkSchema, networkIds),
    readRouting(call, ports, routerId),
    readFirewall(call, ports),
    readQuota(call),
  ]);
  return {
    projectId: call.client.project.id,
    routerId,
    ...membersOf(servers, networks, config.networking),
    networks,
    ...routing,
    ...firewall,
    quota,
  };
}

function readAll<Schema extends z.ZodObject & z.ZodType<{ id: string }>>(
  call: ClientCall,
  kind: string,
  schema: Schema,
  ids: readonly string[],
): Promise<Listing<z.infer<Schema>>> {
  const resource = neutronCollection(kind, schema)(call.client);
  return listById(ids, (filter) => resource.list(filter, call) as Promise<z.infer<Schema>[]>);
}

async function readRouting(
  call: ClientCall,
  ports: readonly Port[],
  routerId: string | undefined,
): Promise<Pick<Snapshot, 'routerIds' | 'routers' | 'subnets'>> {
  const own = new Set(ports.flatMap(({ fixed_ips }) => fixed_ips.map((ip) => ip.subnet_id)));
  const attached = await attempt(async () => {
    const byRouter = new Map<string, string[]>();
    for (const port of await portsOf(call.client).list({ device_owner: ROUTER_INTERFACES }, call)) {
      if (!ROUTER_INTERFACES.includes(port.device_owner)) continue;
      const subnetIds = port.fixed_ips.map(({ subnet_id }) => subnet_id);
      byRouter.set(port.device_id, [...(byRouter.get(port.device_id) ?? []), ...subnetIds]);
    }
    return byRouter;
  });
  const subnetsOn = (id: string): string[] => attached.found.get(id) ?? [];
  const routerIds = distinct([
    ...(routerId ? [routerId] : []),
    ...[...attached.found.keys()].filter((id) => subnetsOn(id).some((subnet) => own.has(subnet))),
  ]);
  const [routers, subnets] = await Promise.all([
    readAll(call, 'router', routerSchema, attached.problem ? [] : routerIds),
    readAll(call, 'subnet', subnetSchema, [...own, ...routerIds.flatMap(subnetsOn)]),
  ]);
  const found = new Map(
    [...routers.found].map(([id, router]) => [id, { ...router, subnetIds: subnetsOn(id) }]),
  );
  return { routerIds, routers: { found, problem: attached.problem ?? routers.problem }, subnets };
}

async function readFirewall(
  call: ClientCall,
  ports: readonly Port[],
): Promise<Pick<Snapshot, 'groups' | 'groupMembers' | 'groupPairs' | 'addressGroups'>> {
  const ids = ports.flatMap(({ security_groups }) => security_groups ?? []);
  const groups = await readAll(call, 'security_group', groupSchema, ids);
  const rules = [...groups.found.values()].flatMap((group) => group.security_group_rules);
  const remoteIds = distinct(rules.flatMap((rule) => rule.remote_group_id ?? []));
  const addressGroupIds = rules.flatMap((rule) => rule.remote_address_group_id ?? []);
  const [members, { found, problem }] = await Promise.all([
    readGroupMembers(call, remoteIds),
    readAll(call, 'address_group', addressGroupSchema, addressGroupIds),
  ]);
  const addresses = new Map([...found].map(([id, group]) => [id, group.addresses]));
  return {
    groups,
    groupMembers: { ...members, found: addressesIn(members, 'fixed_ips') },
    groupPairs: addressesIn(members, 'allowed_address_pairs'),
    addressGroups: { found: addresses, problem },
  };
}

/** Not the nodes' ports alone: another member's address pair can hold a node's address. */
function readGroupMembers(
  call: ClientCall,
  ids: readonly string[],
): Promise<Listing<GroupMember[]>> {
  const resource = neutronCollection('port', groupMemberSchema)(call.client);
  return attempt(async () => {
    const ports = await listBy(ids, (all) => resource.list({ security_groups: all }, call));
    return ids.map((id) => [id, ports.filter((port) => port.security_groups.includes(id))]);
  });
}

function addressesIn(
  { found }: Listing<GroupMember[]>,
  field: 'fixed_ips' | 'allowed_address_pairs',
): Map<string, string[]> {
  const of = (port: GroupMember): string[] =>
    port[field]?.flatMap((ip) => ip.ip_address ?? []) ?? [];
  return new Map([...found].map(([id, ports]) => [id, ports.flatMap(of)]));
}

async function readQuota({ client, signal }: ClientCall): Promise<Snapshot['quota']> {
  try {
    const { quota } = await client.service(NEUTRON).read({
      operation: 'quota_get',
      path: ['quotas', client.project.id, 'details'],
      reply: z.object({ quota: quotaSchema }),
      signal,
    });
    return { usage: quota };
  } catch (error) {
    return isRefusal(error, 404) ? {} : { problem: messageOf(error) };
  }
}

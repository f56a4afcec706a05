import type { LoadBalancer, Port } from '../../test-cloud/resources.js';
import { createPort, deletePort } from '../neutron/ports.js';
import { createGroup, deleteGroup } from '../neutron/security-groups.js';
import { NO_CONTENT, ok, route, type Call, type Route } from '../service.js';
import type { Store } from '../store.js';
import {
  checkFields,
  find,
  idsOf,
  invalid,
  newResource,
  octaviaError,
  one,
  present,
  readRoutes,
  ROOT,
  type Collection,
} from './collection.js';
import { draftListener, emptyDraft, save, type ListenerFields } from './parts.js';
import { checkBalancer } from './providers.js';
import { begin, partsOf } from './provisioning.js';
import { statusTree } from './status-tree.js';

type Fields = Partial<LoadBalancer> & { listeners?: ListenerFields[] };
type BalancerCall = Call<{ loadbalancer: Fields }>;

const VIP = ['vip_address', 'vip_port_id', 'vip_subnet_id', 'vip_network_id'];
const SERVICE_PROJECT = 'octavia';

export const loadBalancers: Collection<LoadBalancer> = {
  kind: 'loadbalancer',
  title: 'Load Balancer',
  table: (store) => store.loadBalancers,
  filters: ['description', 'provider', ...VIP],
  links: ({ id }, store) => ({
    listeners: idsOf(store.listeners.all((row) => row.loadbalancer_id === id)),
    pools: idsOf(store.pools.all((row) => row.loadbalancer_id === id)),
  }),
};

function vipPort({ store, caller }: Call, id: string, fields: Fields, provider: string): Port {
  const { vip_port_id, vip_subnet_id, vip_network_id, vip_address } = fields;
  if (vip_port_id) {
    if (store.ports.has(vip_port_id)) return store.ports.get(vip_port_id)!;
    throw octaviaError(400, `Port ${vip_port_id} not found.`);
  }
  if (!vip_subnet_id && !vip_network_id) {
    throw invalid('VIP must contain one of: vip_port_id, vip_network_id, vip_subnet_id.');
  }
  const [subnet] = store.subnets
    .all((row) => row.id === (vip_subnet_id ?? row.id))
    .filter((row) => row.network_id === (vip_network_id ?? row.network_id))
    .sort((a, b) => a.ip_version - b.ip_version);
  if (!subnet) throw octaviaError(400, `Subnet ${vip_subnet_id ?? vip_network_id} not found.`);
  return createPort(store, caller.projectId, store.networks.get(subnet.network_id)!, {
    ...(provider === 'ovn'
      ? { name: `ovn-lb-vip-${id}` }
      : { name: `octavia-lb-${id}`, device_id: `lb-${id}`, device_owner: 'Octavia' }),
    admin_state_up: false,
    fixed_ips: [{ subnet_id: subnet.id, ip_address: vip_address }],
  });
}

function create(call: BalancerCall): LoadBalancer {
  const { store } = call;
  const { listeners = [], ...fields } = call.body.loadbalancer;
  const optional = ['description', 'provider', 'flavor_id', 'availability_zone', 'project_id'];
  checkFields(store, fields, [...optional, ...VIP]);
  const provider = fields.provider ?? store.settings.octaviaProviders[0]!;
  checkBalancer(store, provider, fields);
  const resource = newResource(call);
  const port = vipPort(call, resource.id, fields, provider);
  const vip =
    port.fixed_ips.find((ip) => ip.subnet_id === fields.vip_subnet_id) ?? port.fixed_ips[0]!;
  const balancer: LoadBalancer = {
    ...{ ...resource, description: '', flavor_id: null, availability_zone: null },
    ...fields,
    provider,
    vip_address: vip.ip_address,
    vip_subnet_id: vip.subnet_id,
    vip_port_id: port.id,
    vip_network_id: port.network_id,
  };
  // Where a nested part is refused, the port stays behind, as with the real one.
  const draft = emptyDraft();
  for (const listener of listeners) draftListener(call, draft, balancer, listener);
  save(store, draft);
  if (provider !== 'ovn' && port.port_security_enabled) {
    port.security_groups = [createGroup(store, SERVICE_PROJECT, { name: `lb-${balancer.id}` }).id];
  }
  begin(store, store.loadBalancers.add(balancer), 'PENDING_CREATE');
  return balancer;
}

/** Its floating IP stays, detached. */
export function deleteLoadBalancer(
  store: Store,
  { id, provider, vip_port_id }: LoadBalancer,
): void {
  for (const { table, row } of partsOf(store, id)) table.delete(row.id);
  const port = store.ports.get(vip_port_id);
  for (const group of store.securityGroups.all(({ name }) => name === `lb-${id}`)) {
    if (port) port.security_groups = port.security_groups.filter((other) => other !== group.id);
    deleteGroup(store, group.id);
  }
  const isOwn =
    provider === 'ovn' ? port?.name.startsWith('ovn-lb-vip-') : port?.device_owner === 'Octavia';
  if (port && isOwn) deletePort(store, port);
  store.loadBalancers.delete(id);
}

function checkState({ id, provisioning_status: status }: LoadBalancer, ...allowed: string[]): void {
  if (allowed.includes(status)) return;
  throw octaviaError(409, `Invalid state ${status} of loadbalancer resource ${id}`);
}

export const loadBalancerRoutes: Route[] = [
  ...readRoutes(loadBalancers),
  route(`GET ${ROOT}/loadbalancers/:id/status`, (call) =>
    ok({ statuses: { loadbalancer: statusTree(call.store, find(loadBalancers, call)) } }),
  ),
  route(`POST ${ROOT}/loadbalancers`, (call: BalancerCall) =>
    ok({ loadbalancer: present(loadBalancers, create(call), call) }, 201),
  ),
  route(`PUT ${ROOT}/loadbalancers/:id`, (call: BalancerCall) => {
    checkFields(call.store, call.body.loadbalancer, ['description']);
    const balancer = find(loadBalancers, call);
    checkState(balancer, 'ACTIVE');
    begin(call.store, Object.assign(balancer, call.body.loadbalancer), 'PENDING_UPDATE');
    return one(loadBalancers, balancer, call);
  }),
  route(`DELETE ${ROOT}/loadbalancers/:id`, (call) => {
    const { store, url } = call;
    const balancer = find(loadBalancers, call);
    const cascade = url.searchParams.get('cascade')?.toLowerCase() === 'true';
    if (!cascade && partsOf(store, balancer.id).length > 0) {
      throw invalid(`Cannot delete Load Balancer ${balancer.id} - it has children`);
    }
    checkState(balancer, 'ACTIVE', 'ERROR');
    begin(store, balancer, 'PENDING_DELETE', () => deleteLoadBalancer(store, balancer));
    return NO_CONTENT;
  }),
];

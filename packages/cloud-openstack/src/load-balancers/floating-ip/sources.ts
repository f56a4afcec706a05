// Where a new floating IP may come from.
import { runInNewContext } from 'node:vm';
import { ipFamily, messageOf } from '@netloom/core/cloud';
import * as z from 'zod';
import type { ClientCall } from '../../client/index.js';
import type { LoadBalancerClass } from '../../config/index.js';
import { describeAll, neutronCollection, subnetsOf, type Subnet } from '../../network/index.js';
import { balancerError, type FloatingSource, type ReconcileContext } from '../model/index.js';
import { isId, settingOf } from '../spec/annotations.js';

const networkSchema = z.object({
  id: z.string(),
  name: z.string(),
  subnets: z.array(z.string()),
  'router:external': z.boolean().optional(),
});

const externalNetworksOf = neutronCollection('network', networkSchema);

/** Throws if no floating IP can come from the network and the subnet that are named. */
export async function checkFloatingNetwork(
  context: ReconcileContext,
  { floatingNetworkId: id, floatingSubnetId: subnetId }: LoadBalancerClass,
): Promise<void> {
  if (!id) return;
  const refusal = (key: string, value: string, fault: string): Error =>
    balancerError(
      'openstack-lb-floating-network',
      `${settingOf(context.service, key, value)} names ${JSON.stringify(value.slice(0, 80))}, which ${fault}.`,
      `Correct ${key}. "openstack network list --external" shows the IDs.`,
    );
  const network = isId(id) ? await externalNetworksOf(context.client).find(id, context) : undefined;
  if (!network) throw refusal('floating-network-id', id, 'is not a network that the project sees');
  if (network['router:external'] === false)
    throw refusal('floating-network-id', id, 'is not an external network');
  if (subnetId && !network.subnets.includes(subnetId))
    throw refusal('floating-subnet-id', subnetId, `is not a subnet of the external network ${id}`);
}

/** To be tried in turn. None if nothing is named and the project sees no external network. */
export async function floatingSources(
  call: ClientCall,
  choice: LoadBalancerClass,
): Promise<FloatingSource[]> {
  const { floatingSubnetId, floatingSubnet, floatingSubnetTags } = choice;
  const network = choice.floatingNetworkId ?? (await externalNetwork(call, floatingSubnetId));
  if (!network) return [];
  if (floatingSubnetId || !(floatingSubnet ?? floatingSubnetTags))
    return [{ floating_network_id: network, subnet_id: floatingSubnetId }];

  const listed = await subnetsOf(call.client).having('network_id', network, call);
  const all = listed.filter(({ cidr }) => ipFamily(cidr) === 4);
  const matches = matchingSubnets(all, choice);
  if (matches.length > 0)
    return matches.map(({ id }) => ({ floating_network_id: network, subnet_id: id }));
  throw balancerError(
    'openstack-lb-floating-network',
    `No subnet of the external network ${network} matches the filter. The project sees ${describeAll(all) || 'none'}.`,
    'Correct floating-subnet or floating-subnet-tags.',
  );
}

async function externalNetwork(
  call: ClientCall,
  subnetId: string | undefined,
): Promise<string | undefined> {
  const listed = await externalNetworksOf(call.client).list({ 'router:external': 'true' }, call);
  let networks = listed.filter(
    (one) =>
      one['router:external'] &&
      (subnetId ? one.subnets.includes(subnetId) : one.subnets.length > 0),
  );
  if (networks.length > 1) {
    // An external network's subnets are often hidden, so only those seen to be IPv6 count against it.
    const ids = networks.map(({ id }) => id);
    const subnets = await subnetsOf(call.client).list({ network_id: ids }, call);
    const ipv6 = new Set(subnets.filter(({ cidr }) => ipFamily(cidr) === 6).map(({ id }) => id));
    networks = networks.filter((one) => !one.subnets.every((id) => ipv6.has(id)));
  }
  const [only, ...others] = networks;
  if (others.length === 0 && (only || !subnetId)) return only?.id;
  const none = `no external network with the floating-subnet-id ${subnetId?.slice(0, 80)}`;
  throw balancerError(
    'openstack-lb-floating-network',
    `A floating IP is needed, and the project sees ${only ? `several external networks: ${describeAll(networks)}` : none}.`,
    'Set floating-network-id, under [LoadBalancer] or as an annotation, or make the Service internal.',
  );
}

export function matchingSubnets<T extends Pick<Subnet, 'name' | 'tags'>>(
  subnets: readonly T[],
  choice: LoadBalancerClass,
): T[] {
  const { floatingSubnet, floatingSubnetTags } = choice;
  const names = subnets.map(({ name }) => name);
  const named = floatingSubnet ? matchNames(floatingSubnet, names) : undefined;
  return subnets.filter(
    ({ tags = [] }, index) =>
      (named?.[index] ?? true) && (!floatingSubnetTags || hasTags(floatingSubnetTags, tags)),
  );
}

function hasTags(pattern: string, tags: readonly string[]): boolean {
  const [, not, all, list = ''] = /^(!?)(&?)(.*)$/s.exec(pattern) ?? [];
  const held = list.split(',').map((tag) => tags.includes(tag.trim()));
  return (all ? held.every(Boolean) : held.some(Boolean)) !== Boolean(not);
}

const MATCH_LIMIT_MS = 1000;

function matchNames(pattern: string, names: readonly string[]): boolean[] {
  const [, not, isRegExp, text = ''] = /^(!?)(~?)(.*)$/s.exec(pattern) ?? [];
  const source = isRegExp
    ? text
    : text
        .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
        .replaceAll('?', '.')
        .replaceAll('*', '.*');
  try {
    // Anyone who may write a Service chooses the pattern, and one that backtracks would stall every loop.
    const context = { names, pattern: new RegExp(`^(?:${source})$`, 's') };
    const matches = runInNewContext('names.map((name) => pattern.test(name))', context, {
      timeout: MATCH_LIMIT_MS,
    }) as boolean[];
    return matches.map((match) => match !== Boolean(not));
  } catch (error) {
    throw balancerError(
      'openstack-lb-floating-network',
      `floating-subnet ${JSON.stringify(pattern)} cannot be used: ${messageOf(error)}.`,
      'Give a glob, or a simple regular expression after "~".',
    );
  }
}

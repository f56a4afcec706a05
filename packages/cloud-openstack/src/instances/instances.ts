import type { InstanceId, InstanceLookup, Instances } from '@netloom/core/cloud';
import { toLabel } from '@netloom/io/label';
import { listBy, mapConcurrently, NEUTRON, NOVA, type Client } from '../client/index.js';
import type { Config } from '../config/index.js';
import {
  networksOf,
  portsOfDevices,
  portsOfManyDevices,
  type Port,
  type SharedPorts,
} from '../network/index.js';
import { judgeAbsences } from './absence.js';
import { addressesOf } from './addresses.js';
import { createTypeReader } from './labels.js';
import { locateServers } from './locate.js';
import { formatProviderId } from './provider-id.js';

export interface InstancesOptions extends Pick<Config, 'networking' | 'region'> {
  /** Whether new provider IDs name the region. */
  readonly regional: boolean;
}

export function createInstances(
  client: Client,
  sharedPorts: SharedPorts,
  options: InstancesOptions,
): Instances {
  const typeOf = createTypeReader(client.service(NOVA));

  return {
    async lookUp(nodes, { witnesses = [], signal } = {}) {
      const call = { client, signal };
      const borrowPorts = sharedPorts.fromNow();
      const located = await locateServers(call, nodes);
      const serverIds = located.flatMap((one) => ('server' in one ? [one.server.id] : []));
      const missingIds = located.flatMap((one) => ('missingId' in one ? [one.missingId] : []));
      const sawNode = located.some((one, index) => 'server' in one && nodes[index]?.providerId);
      const absences = await judgeAbsences(call, missingIds, { sawNode, witnesses });

      // The cost of a periodic refresh must not depend on what others have in the project.
      const readPorts = nodes.every((node) => node.providerId)
        ? portsOfDevices
        : portsOfManyDevices;
      const ports = client.service(NEUTRON).url
        ? ((await borrowPorts(serverIds, signal)) ?? (await readPorts(call, serverIds)))
        : new Map<string, Port[]>();
      const subports = serverIds.flatMap(
        (id) => ports.get(id)?.filter((one) => one.device_id !== id) ?? [],
      );
      const subportNetworks = subports.map(({ network_id }) => network_id);
      const networks = await listBy(subportNetworks, (id) => networksOf(client).list({ id }, call));
      const networkNames = new Map(networks.map(({ id, name }) => [id, name]));

      return mapConcurrently(located, async (one): Promise<InstanceLookup> => {
        if ('problem' in one) return { outcome: 'unknown', reason: one.problem };
        if ('missingId' in one) return absences.get(one.missingId) as InstanceLookup;
        const { server } = one;
        const facts = { server, ports: ports.get(server.id) ?? [], networkNames };
        const instance = {
          id: server.id as InstanceId,
          providerId: formatProviderId(server.id, options.regional ? client.region : undefined),
          stopped: server.status === 'SHUTOFF',
          addresses: addressesOf(facts, options.networking),
          zone: toLabel(server['OS-EXT-AZ:availability_zone']),
          region: toLabel(options.region),
          type: await typeOf(server, call),
        };
        return { outcome: 'found', instance };
      });
    },
  };
}

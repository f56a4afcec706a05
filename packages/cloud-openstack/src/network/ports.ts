import * as z from 'zod';
import { inBatches, mapConcurrently, type ClientCall } from '../client/index.js';
import { canonical } from './ip.js';
import { neutronCollection } from './resource.js';

const pairSchema = z.object({ ip_address: z.string(), mac_address: z.string().optional() });

export const portSchema = z.object({
  id: z.string(),
  device_id: z.string(),
  device_owner: z.string().nullish(),
  network_id: z.string(),
  mac_address: z.string(),
  status: z.string(),
  fixed_ips: z.array(
    z.object({ subnet_id: z.string(), ip_address: z.string().transform(canonical) }),
  ),
  // Each of the rest comes with an extension.
  created_at: z.string().nullish(),
  revision_number: z.number().optional(),
  port_security_enabled: z.boolean().nullish(),
  security_groups: z.array(z.string()).nullish(),
  allowed_address_pairs: z.array(pairSchema).nullish(),
  trunk_details: z.object({ sub_ports: z.array(z.object({ port_id: z.string() })) }).nullish(),
});

export type Port = z.infer<typeof portSchema>;
export type AddressPair = z.infer<typeof pairSchema>;

/** The ports of each server or router, with the subports of its trunks. Those have another `device_id`. */
export async function portsOfDevices(
  call: ClientCall,
  deviceIds: readonly string[],
): Promise<ReadonlyMap<string, readonly Port[]>> {
  const ports = await listPorts(call, 'device_id', deviceIds);
  const subportIdsOf = (port: Port): string[] =>
    port.trunk_details?.sub_ports.map(({ port_id }) => port_id) ?? [];
  const subports = await listPorts(call, 'id', ports.flatMap(subportIdsOf));

  const byDevice = new Map(deviceIds.map((id): [string, Port[]] => [id, []]));
  for (const port of ports) {
    const ids = subportIdsOf(port);
    byDevice.get(port.device_id)?.push(port, ...subports.filter(({ id }) => ids.includes(id)));
  }
  return byDevice;
}

/** Ports on any network that hold one of these addresses. Ranges overlap, so check the subnet. */
export function portsHolding(call: ClientCall, addresses: readonly string[]): Promise<Port[]> {
  const filters = addresses.map((address) => `ip_address=${address}`);
  return listPorts(call, 'fixed_ips', filters);
}

async function listPorts(
  call: ClientCall,
  filter: string,
  values: readonly string[],
): Promise<Port[]> {
  const ports = neutronCollection('port', portSchema)(call.client);
  const batches = await mapConcurrently(inBatches(values), (batch) =>
    ports.list({ [filter]: batch }, call),
  );
  return [...new Map(batches.flat().map((port) => [port.id, port])).values()];
}

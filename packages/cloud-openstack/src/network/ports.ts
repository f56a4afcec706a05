import * as z from 'zod';
import { listBy, type ClientCall } from '../client/index.js';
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
export type DevicePorts = ReadonlyMap<string, readonly Port[]>;

const fullPortsOf = neutronCollection('port', portSchema);
const PORTS_PER_PAGE = 1000;

/** A call for each hundred devices, whatever else the project holds. */
export async function portsOfDevices(
  call: ClientCall,
  deviceIds: readonly string[],
): Promise<DevicePorts> {
  return byDevice(call, deviceIds, await listPorts(call, 'device_id', deviceIds));
}

/**
 * The same, with a call for each thousand ports if these devices have most of the project's. Pages
 * go by ID, which is random, so the first is a fair sample. If it says otherwise, it was one call lost.
 */
export async function portsOfManyDevices(
  call: ClientCall,
  deviceIds: readonly string[],
): Promise<DevicePorts> {
  if (deviceIds.length <= PORTS_PER_PAGE) return portsOfDevices(call, deviceIds);
  const sought = new Set(deviceIds);
  const ports: Port[] = [];
  // Neutron takes a page for the last if its policy hides a port on it, so ask for the project's alone.
  const query = { project_id: call.client.project.id, limit: PORTS_PER_PAGE };
  for await (const page of fullPortsOf(call.client).pages(query, call)) {
    const found = page.filter(({ device_id }) => sought.has(device_id));
    if (ports.length === 0 && found.length < page.length / 2)
      return portsOfDevices(call, deviceIds);
    ports.push(...found);
  }
  // A server's ports are of its own project, but an administrator finds servers in others too.
  for (const { device_id } of ports) sought.delete(device_id);
  return byDevice(call, deviceIds, [
    ...ports,
    ...(await listPorts(call, 'device_id', [...sought])),
  ]);
}

async function byDevice(
  call: ClientCall,
  deviceIds: readonly string[],
  ports: readonly Port[],
): Promise<DevicePorts> {
  const subportIdsOf = (port: Port): string[] =>
    port.trunk_details?.sub_ports.map(({ port_id }) => port_id) ?? [];
  const listed = await listPorts(call, 'id', ports.flatMap(subportIdsOf));
  const subports = new Map(listed.map((port) => [port.id, port]));

  const result = new Map(deviceIds.map((id): [string, Port[]] => [id, []]));
  for (const port of ports) {
    const own = subportIdsOf(port).flatMap((id) => subports.get(id) ?? []);
    result.get(port.device_id)?.push(port, ...own);
  }
  return result;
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
  const ports = fullPortsOf(call.client);
  const found = await listBy(values, (batch) => ports.list({ [filter]: batch }, call));
  return [...new Map(found.map((port) => [port.id, port])).values()];
}

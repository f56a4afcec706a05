import { isRefusal } from '../../client/index.js';
import { floatingIpsOf, untilUncontested, type FloatingIp } from '../../network/index.js';
import { balancerError } from '../model/index.js';
import type {
  Created,
  CreateFloatingIp,
  FloatingIpChange,
  FloatingIpOperation,
  ReconcileContext,
} from '../model/index.js';

export async function executeOnFloatingIp(
  context: ReconcileContext,
  operation: FloatingIpOperation,
): Promise<Created> {
  if (operation.kind === 'create-floating-ip') {
    const ip = await allocate(context, operation);
    return { id: ip?.id, address: ip?.floating_ip_address };
  }
  if (context.dryRun) await write(context, operation);
  else await untilUncontested(context, () => changeIfUnmoved(context, operation));
  return {};
}

/** Neutron moves an address that is in use without a word, and the plan may be minutes old. */
async function changeIfUnmoved(context: ReconcileContext, change: FloatingIpChange): Promise<void> {
  const ip = await floatingIpsOf(context.client).find(change.ipId, context);
  const portId = ip?.port_id ?? null;
  if (change.kind === 'attach-floating-ip') {
    if (portId === change.portId) return;
    if (!ip || portId) throw lost(change, ip);
  } else if (!ip || (portId !== null && portId !== change.from)) {
    // It has left the load balancer, and is now another's concern.
    return;
  } else if ('mark' in change && ip.description !== change.mark) {
    if ('description' in change && ip.description === change.description) return;
    throw balancerError(
      'openstack-lb-address',
      `The floating IP ${ip.floating_ip_address} is left as it is, since its description has just changed.`,
      'The next attempt reads the new description.',
    );
  }
  await write(context, change, ip.revision_number);
}

function write(
  context: ReconcileContext,
  change: FloatingIpChange,
  revision?: number,
): Promise<void> {
  const ips = floatingIpsOf(context.client);
  const update = (fields: Record<string, unknown>): Promise<void> =>
    ips.update(change.ipId, fields, context, revision);
  switch (change.kind) {
    case 'attach-floating-ip':
      return update({ port_id: change.portId });
    case 'detach-floating-ip':
      return update({ port_id: null, description: change.description });
    case 'mark-floating-ip':
      return update({ description: change.description });
    case 'delete-floating-ip':
      return ips.delete(change.ipId, context, revision);
  }
}

function lost({ ipId }: FloatingIpChange, ip: FloatingIp | undefined): Error {
  return balancerError(
    'openstack-lb-address',
    ip
      ? `The floating IP ${ip.floating_ip_address} is in use on port ${ip.port_id}, which took it first.`
      : `The floating IP ${ipId} was deleted before it could be attached.`,
    'If loadBalancerIP names it, make it free again or name another.',
  );
}

async function allocate(
  context: ReconcileContext,
  { sources, address, description, portId }: CreateFloatingIp,
): Promise<FloatingIp | undefined> {
  const fields = { port_id: portId, floating_ip_address: address, description };
  for (const source of sources) {
    try {
      return await floatingIpsOf(context.client).create({ ...source, ...fields }, context);
    } catch (error) {
      if (address && isRefusal(error, 403)) {
        throw balancerError(
          'openstack-lb-address',
          `loadBalancerIP ${address} is not one of the project's floating IPs, and the cloud does not let the project allocate a specific address.`,
          'Allocate a floating IP with "openstack floating ip create", and set loadBalancerIP to it.',
          error,
        );
      }
      if (source === sources.at(-1) || !isRefusal(error, 400, 409)) throw error;
    }
  }
  return undefined;
}

// What to do with a Service's floating IP. Its mark is written by the call that creates it, so no
// crash leaves one unmarked.
import type { BalancedService } from '@netloom/core/cloud';
import type { FloatingIp } from '../../network/index.js';
import {
  addressMark,
  descriptionOf,
  keptAddressMark,
  upstreamAddressMark,
  type FloatingIpChange,
  type FloatingIpOperation,
  type FloatingSource,
  type FoundBalancer,
  type ServiceIdentity,
} from '../model/index.js';
import { ADDRESS_ANNOTATION, keepsAddress } from '../spec/annotations.js';

/** The floating IP that an external Service is to have, or where to allocate one. */
export type AddressSupply =
  | { readonly ip: FloatingIp }
  | {
      readonly ip?: undefined;
      readonly sources: readonly FloatingSource[];
      readonly address?: string;
    };

/** Whether Netloom, or the provider before it, made this for the Service or for the load balancer that it is on. */
export function isMadeFor(
  ip: FloatingIp,
  service: BalancedService,
  balancer?: FoundBalancer,
): boolean {
  const descriptions = [descriptionOf(service), ...(balancer ? [balancer.description] : [])];
  if (descriptions.some((text) => ip.description === addressMark(service, text))) return true;
  // An address that the user names is theirs, unless it has this cluster's mark.
  if (ip.floating_ip_address === service.loadBalancerIP) return false;
  return descriptions.some((text) => ip.description === upstreamAddressMark(text));
}

/** Whether the Service asks for this address or has published it, as opposed to someone having attached it. */
function isServedBy(
  { floating_ip_address: address }: FloatingIp,
  { loadBalancerIP, annotations, ingress }: BalancedService,
): boolean {
  return [loadBalancerIP, annotations[ADDRESS_ANNOTATION], ...ingress.map(({ ip }) => ip)].includes(
    address,
  );
}

const seen = ({ id, port_id }: FloatingIp): Pick<FloatingIpChange, 'ipId' | 'from'> => ({
  ipId: id,
  from: port_id ?? null,
});
const detachment = (ip: FloatingIp) => ({ kind: 'detach-floating-ip', ...seen(ip) }) as const;
const deletion = (ip: FloatingIp) =>
  ({ kind: 'delete-floating-ip', ...seen(ip), mark: ip.description ?? '' }) as const;

/** An address that is to be kept keeps its mark, so the Service can come back to it. */
const isSpent = (ip: FloatingIp, service: BalancedService, balancer?: FoundBalancer): boolean =>
  isMadeFor(ip, service, balancer) && !keepsAddress(service.annotations);

/** Leaves the supplied address on the VIP's port. With no supply, it takes off the Service's own. */
export function planAddress(
  service: BalancedService,
  balancer: FoundBalancer,
  attached: FloatingIp | undefined,
  supply: AddressSupply | undefined,
): FloatingIpOperation[] {
  if (attached && attached.id === supply?.ip?.id) return [];
  const release = attached && isSpent(attached, service, balancer) ? [deletion(attached)] : [];
  if (!supply) {
    if (!attached || release.length > 0) return release;
    const isOwn = isMadeFor(attached, service, balancer) || isServedBy(attached, service);
    return isOwn ? [detachment(attached)] : [];
  }

  const { portId } = balancer.vip;
  const ipId = supply.ip?.id ?? 'new-floating-ip';
  const attach = { kind: 'attach-floating-ip', ipId, from: null, portId } as const;
  // The old address is released only once the new one is won.
  const move = attached ? [detachment(attached), attach, ...release] : [attach];
  if (supply.ip) return move;
  const description = addressMark(service);
  const create = { kind: 'create-floating-ip', ...supply, description, makes: ipId } as const;
  return attached ? [create, ...move] : [{ ...create, portId }];
}

/** For the addresses that a move to another left behind. */
export const planRelease = (
  service: BalancedService,
  ips: readonly FloatingIp[],
): FloatingIpOperation[] => ips.filter((ip) => isSpent(ip, service)).map(deletion);

/**
 * Puts the owner's mark on an address that upstream made, so that it is found if the load balancer goes.
 * An owner that has come back also takes back the address that it handed to one of the `heirs`.
 */
export function planAdoption(
  service: BalancedService,
  balancer: FoundBalancer,
  ip: FloatingIp,
  heirs: readonly ServiceIdentity[] = [],
): FloatingIpOperation[] {
  const description = addressMark(service);
  const wasHandedOver = heirs.some((heir) => ip.description === addressMark(heir));
  if (ip.description === description || !(wasHandedOver || isMadeFor(ip, service, balancer)))
    return [];
  return [{ kind: 'mark-floating-ip', ...seen(ip), mark: ip.description ?? '', description }];
}

/** For a Service that leaves for good: an address that is to be kept becomes the user's. */
export function planDisposal(
  service: BalancedService,
  ip: FloatingIp,
  balancer?: FoundBalancer,
): FloatingIpOperation[] {
  const detach = detachment(ip);
  // Any other address of the user's comes off with the VIP's port, or stays if the port is theirs too.
  if (!isMadeFor(ip, service, balancer))
    return ip.floating_ip_address === service.loadBalancerIP ? [detach] : [];
  return keepsAddress(service.annotations)
    ? [{ ...detach, description: keptAddressMark(service) }]
    : [deletion(ip)];
}

/** Leaves a shared address to a Service that stays, which can then find it even if the load balancer goes. */
export function planHandOver(
  service: BalancedService,
  ip: FloatingIp,
  heir: ServiceIdentity | undefined,
): FloatingIpOperation[] {
  const description = keepsAddress(service.annotations)
    ? keptAddressMark(service)
    : heir && addressMark(heir);
  if (!description || !isMadeFor(ip, service)) return [];
  return [{ kind: 'mark-floating-ip', ...seen(ip), mark: ip.description ?? '', description }];
}

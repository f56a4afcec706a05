import { cidrContains, ipFamily, type GuardContext, type GuardFinding } from '@netloom/core/plugin';
import type { NodeSettings } from '../inspect.js';
import { modeOf, poolsOf, type Pool } from './resources.js';

type Modes = Pick<Pool, 'ipip' | 'vxlan'>;

interface Tunnel extends Modes {
  readonly backend: string;
}

const describeModes = ({ ipip, vxlan }: Modes): string => `ipip ${ipip}, vxlan ${vxlan}`;
const describeTunnel = (tunnel: Tunnel): string =>
  `backend ${tunnel.backend} (${describeModes(tunnel)})`;

/** Calico reads the pool's variables only to make the first pool, but the backend at every start. */
export function* guardTunnel(
  before: NodeSettings,
  after: NodeSettings,
  { resources, adopting }: GuardContext,
): Iterable<GuardFinding> {
  const [from, to] = [before, after].map(tunnelOf);
  if (!from || !to) return;
  const pools = poolsOf(resources, 4);
  const misfit = pools.find((pool) => kindOf(pool) !== kindOf(to));
  const change = `The encapsulation changes from ${describeTunnel(from)} to ${describeTunnel(to)}`;
  const remedy = `Set ipipMode and vxlanMode on the IPPool ${(misfit ?? pools[0])?.name ?? 'default-ipv4-ippool'}`;

  if (from.backend !== to.backend) {
    if (pools.length === 0 || misfit || to.backend === 'none') {
      const message = `${change}, and the existing IPPool will not be updated. Nodes lose their routes to each other's pods until it is. ${remedy} as part of this change.`;
      yield { severity: 'block', code: 'calico-encapsulation-changed', message };
    }
    if (from.backend === 'bird' && resources.some(({ kind }) => kind === 'BGPPeer')) {
      const message = `The backend changes from bird to ${to.backend}, which ends the sessions with the cluster's BGPPeers. They lose their routes to pods.`;
      yield { severity: 'block', code: 'calico-bgp-removed', message };
    }
  } else if (pools.length === 0) {
    if (describeModes(from) === describeModes(to)) return;
    const message = `${change}, and the existing IPPool will not be updated. ${remedy} as well.`;
    yield { severity: 'warn', code: 'calico-tunnel-mode-changed', message };
  } else if (!pools.some((pool) => describeModes(pool) === describeModes(to))) {
    const running = pools.map((pool) => `${pool.name} has ${describeModes(pool)}`).join('; ');
    const message = `The file asks for ${describeModes(to)}, but the IPPool ${running}, and will not be updated. Make the file match the pool, or change the pool.`;
    yield adopting && pools.every((pool) => kindOf(pool) !== kindOf(to))
      ? { severity: 'block', code: 'calico-pool-encapsulation-differs', message }
      : { severity: 'warn', code: 'calico-tunnel-mode-changed', message };
  }
}

/** The IPv6 pool of a dual-stack cluster does not follow its variables either. */
export function* guardIPv6Pool(
  before: NodeSettings,
  after: NodeSettings,
  { resources }: GuardContext,
): Iterable<GuardFinding> {
  const pools = poolsOf(resources, 6);
  const [first] = pools;
  if (!first || !after.variable('CALICO_IPV6POOL_CIDR')) return;
  const [from, to] = [before, after].map((node) => tunnelOf(node)?.backend);
  const vxlan = modeOf(after.variable('CALICO_IPV6POOL_VXLAN'));
  const bare = pools.find((pool) => pool.vxlan === 'Never');
  if (bare && from === 'bird' && to === 'vxlan') {
    const message = `The backend changes from bird to vxlan, and the IPPool ${bare.name} will not be updated. Nodes lose their routes to each other's IPv6 pods until it is. Set its vxlanMode as part of this change.`;
    yield { severity: 'block', code: 'calico-encapsulation-changed', message };
  } else if (!pools.some((pool) => pool.vxlan === vxlan)) {
    const message = `The file asks for vxlan ${vxlan} for IPv6, but the IPPool ${first.name} has ${first.vxlan}, and will not be updated. Make the file match the pool, or change the pool.`;
    yield { severity: 'warn', code: 'calico-tunnel-mode-changed', message };
  }
  const masquerades = after.variable('CALICO_IPV6POOL_NAT_OUTGOING') === 'true';
  if (pools.some((pool) => pool.masquerades === masquerades)) return;
  const message = `The file asks for natOutgoing ${masquerades} for IPv6, but the IPPool ${first.name} will not be updated. Set ipv6NatOutgoing to match the pool, or change the pool.`;
  yield { severity: 'warn', code: 'calico-ipv6-masquerade-differs', message };
}

export function guardRanges(
  before: NodeSettings,
  after: NodeSettings,
  context: GuardContext,
): GuardFinding[] {
  return ([4, 6] as const).flatMap((family) => [...guardRange(before, after, context, family)]);
}

function* guardRange(
  before: NodeSettings,
  after: NodeSettings,
  { resources, adopting }: GuardContext,
  family: 4 | 6,
): Iterable<GuardFinding> {
  const [from, to] = [before, after].map((node) => node.variable(`CALICO_IPV${family}POOL_CIDR`));
  const running = poolsOf(resources, family).map(({ cidr }) => cidr);
  if (!to || ipFamily(to) !== family || running.length === 0) return;
  const inside = running.filter((cidr) => cidrContains(to, cidr));
  if (inside.some((cidr) => cidrContains(cidr, to))) return;
  const isRestated = Boolean(from) && from !== to;
  // A range may be divided into pools, such as one for each zone.
  if (inside.length === running.length && !isRestated) return;
  yield {
    // A disagreement that was once accepted does not block every later change.
    severity: adopting || isRestated ? 'block' : 'warn',
    code: 'pod-range-changed',
    message: `The pod range changes from ${running.join(', ')} to ${to} in the file alone. Calico's IPPools keep the old one. Set podCIDR to the old range, or change the pools first.`,
  };
}

export function keepsPoolVariables(before: NodeSettings, after: NodeSettings): boolean {
  const ofPools = [4, 6].flatMap((family) =>
    ['CIDR', 'IPIP', 'VXLAN', 'NAT_OUTGOING'].map((name) => `CALICO_IPV${family}POOL_${name}`),
  );
  return ['CALICO_NETWORKING_BACKEND', ...ofPools].every(
    (name) => before.variable(name) === after.variable(name),
  );
}

function kindOf({ ipip, vxlan }: Modes): string {
  if (vxlan !== 'Never') return 'vxlan';
  return ipip === 'Never' ? 'none' : 'ipip';
}

function tunnelOf(node: NodeSettings): Tunnel | undefined {
  const [backend, ipip, vxlan] = [
    'CALICO_NETWORKING_BACKEND',
    'CALICO_IPV4POOL_IPIP',
    'CALICO_IPV4POOL_VXLAN',
  ].map((name) => node.variable(name));
  if (backend === undefined || ipip === undefined || vxlan === undefined) return undefined;
  // The image's script starts BIRD for any other text.
  const running = backend === 'none' || backend === 'vxlan' ? backend : 'bird';
  return { backend: running, ipip: modeOf(ipip), vxlan: modeOf(vxlan) };
}

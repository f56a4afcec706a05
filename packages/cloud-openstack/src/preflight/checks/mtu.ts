import type { PreflightResult } from '@netloom/core/cloud';
import type { Facts, Outcome } from '../model.js';
import { linksOf } from '../traffic.js';
import { cannotRead, distinct, nameOf } from '../words.js';

const LEAST_FOR_IPV6 = 1280;

export function checkMtu(facts: Facts): PreflightResult[] {
  return [{ kind: 'mtu', name: 'pod MTU', ...judge(facts) }];
}

function judge(facts: Facts): Outcome {
  const { podMtu, derivesPodMtu, tunnelOverhead: overhead = 0 } = facts.cni;
  if (podMtu === undefined && !derivesPodMtu) {
    return { state: 'skipped', detail: 'The networking provider does not declare its MTU.' };
  }
  const { networks } = facts.cloud;
  const links = linksOf(facts);
  const ids = distinct(links.map(({ port }) => port.network_id));
  const mtuOf = (id: string): number => networks.found.get(id)?.mtu || Infinity;
  const [narrowest = ''] = ids.toSorted((a, b) => mtuOf(a) - mtuOf(b) || 0);
  const mtu = mtuOf(narrowest);
  const network = `network ${nameOf(networks.found.get(narrowest) ?? { id: narrowest })}`;
  const pods = podMtu ?? mtu - overhead;
  const tunnel = overhead > 0 ? ` and the tunnel adds ${overhead}` : '';
  const detail = `Pods send up to ${pods} bytes${tunnel}; ${network} carries ${mtu}.`;

  if (facts.podFamilies.includes(6) && mtu - overhead < LEAST_FOR_IPV6) {
    const needed = String(LEAST_FOR_IPV6 + overhead);
    return {
      state: 'failed',
      detail: `IPv6 needs ${LEAST_FOR_IPV6} bytes${tunnel}; ${network} carries ${mtu}.`,
      remedy: 'Raise the MTU of the network if the cloud allows it, and restart the servers.',
      commands: [['openstack', 'network', 'set', '--mtu', needed, narrowest]],
    };
  }
  if (pods + overhead > mtu) {
    const tooNarrow = links.filter(({ port }) => pods + overhead > mtuOf(port.network_id));
    const nodes = distinct(tooNarrow.map(({ node }) => node));
    return { state: 'failed', detail, nodes, remedy: remedyFor(facts, mtu) };
  }
  const unknown = ids.filter((id) => mtuOf(id) === Infinity);
  if (unknown.length > 0) {
    return { state: 'unchecked', detail: cannotRead('MTU of the network', unknown, networks) };
  }
  const widest = Math.max(...ids.map(mtuOf));
  if (podMtu !== undefined || widest === mtu) return { state: 'ok', detail };
  return {
    state: 'warning',
    detail: `Pods take their MTU from their node, and the nodes' networks carry from ${mtu} to ${widest} bytes. Large packets between them may be lost.`,
    remedy: remedyFor(facts, mtu),
  };
}

function remedyFor({ cni, cniField }: Facts, networkMtu: number): string {
  const { mtuOption, mtuOptionIncludesTunnel, tunnelOverhead = 0 } = cni;
  if (!mtuOption) {
    return 'The networking provider has no option for it. Move the nodes to a network with a larger MTU.';
  }
  const value = networkMtu - (mtuOptionIncludesTunnel ? 0 : tunnelOverhead);
  return `Set ${cniField ? `${cniField}.` : ''}${mtuOption} to ${value} or less.`;
}

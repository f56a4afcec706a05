import { ipFamily, valueAt, type KubeObject } from '@netloom/core/plugin';
import { ADMIN_POLICIES } from '../objects/crds/open.js';
import { CALICO_GROUP, FOLLOWS_POOLS, POLICY_GROUP } from '../objects/names.js';

export const customResources: readonly { group: string; kind: string }[] = [
  ...['FelixConfiguration', 'IPPool', 'BGPPeer', 'Tier'].map((kind) => ({
    group: CALICO_GROUP,
    kind,
  })),
  ...ADMIN_POLICIES.map(({ kind }) => ({ group: POLICY_GROUP, kind })),
];

export interface Pool {
  readonly name: string;
  readonly cidr: string;
  readonly ipip: string;
  readonly vxlan: string;
  readonly masquerades: boolean;
}

/** The pools that pods get addresses of this family from. */
export function poolsOf(resources: readonly KubeObject[], family: 4 | 6): Pool[] {
  return resources.flatMap((pool) => {
    const field = (name: string): unknown => valueAt(pool, 'spec', name);
    const [cidr, uses] = [String(field('cidr')), field('allowedUses')];
    const forPods = !Array.isArray(uses) || uses.length === 0 || uses.includes('Workload');
    if (pool.kind !== 'IPPool' || field('disabled') === true || !forPods) return [];
    if (ipFamily(cidr) !== family) return [];
    const [ipip, vxlan] = [modeOf(field('ipipMode')), modeOf(field('vxlanMode'))];
    return [
      { name: pool.metadata.name, cidr, ipip, vxlan, masquerades: field('natOutgoing') === true },
    ];
  });
}

export function followsPools(objects: readonly KubeObject[]): boolean {
  return objects.some(({ metadata }) => metadata.annotations?.[FOLLOWS_POOLS] === 'true');
}

/** Calico takes several spellings of each. */
export function modeOf(text: unknown): string {
  if (/^always$/i.test(String(text))) return 'Always';
  return /^cross-?subnet$/i.test(String(text)) ? 'CrossSubnet' : 'Never';
}

/** Of any family, and disabled ones too, since running pods keep their addresses from those. */
export function usesTunnel(resources: readonly KubeObject[], tunnel: 'ipip' | 'vxlan'): boolean {
  const modes = resources
    .filter(({ kind }) => kind === 'IPPool')
    .map((pool) => modeOf(valueAt(pool, 'spec', `${tunnel}Mode`)));
  return modes.length === 0 || modes.some((mode) => mode !== 'Never');
}

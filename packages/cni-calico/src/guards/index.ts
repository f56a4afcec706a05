import { guardSettings } from '@netloom/core/plugin';
import type { GuardContext, GuardFinding, KubeObject } from '@netloom/core/plugin';
import { readNode, type NodeSettings } from '../inspect.js';
import { ADDRESSES } from './addresses.js';
import { guardSchemas, guardStoredFields } from './crds.js';
import type { Setting } from './data-plane.js';
import { ENCRYPTION } from './encryption.js';
import { felixOf, felixScopes } from './felix.js';
import { FORWARDING } from './forwarding.js';
import { guardIPv6Pool, guardRanges, guardTunnel, keepsPoolVariables } from './pools.js';
import { guardNftablesDefault, guardPolicies } from './release.js';
import { followsPools, poolsOf, usesTunnel } from './resources.js';
import { ROUTING } from './routing.js';

export const SETTINGS: readonly Setting[] = [
  ...ADDRESSES,
  ...ENCRYPTION,
  ...FORWARDING,
  ...ROUTING,
];

export function guards(
  live: readonly KubeObject[],
  next: readonly KubeObject[],
  context: GuardContext = { resources: [], adopting: false },
): GuardFinding[] {
  const [before, after] = [readNode(live), readNode(next)];
  if (!after) return [];
  const isSettled = before && followsPools(next) && keepsPoolVariables(before, after);
  const nodeGuards = [
    ...(isSettled ? [] : [guardRanges, guardTunnel, guardIPv6Pool]),
    settingsStay,
    datastoreStays,
    guardPolicies,
    guardNftablesDefault,
  ];
  return [
    ...guardSchemas(live, next, before?.version, after.version),
    ...guardStoredFields(live, next, context.resources, before?.version, after.version),
    ...(before ? nodeGuards.flatMap((guard) => [...guard(before, after, context)]) : []),
  ];
}

function settingsStay(
  before: NodeSettings,
  after: NodeSettings,
  { resources }: GuardContext,
): Iterable<GuardFinding> {
  const hasPools = poolsOf(resources, 4).length > 0;
  const uses = (tunnel: 'ipip' | 'vxlan'): boolean => usesTunnel(resources, tunnel);
  return guardSettings(
    SETTINGS,
    felixScopes(resources).map(({ configurations, where }) => ({
      before: { node: before, felix: felixOf(before, configurations), hasPools, uses },
      after: { node: after, felix: felixOf(after, configurations), hasPools, uses },
      where,
    })),
  );
}

function* datastoreStays(before: NodeSettings, after: NodeSettings): Iterable<GuardFinding> {
  const usesEtcd = (node: NodeSettings): boolean =>
    node.variable('DATASTORE_TYPE') !== 'kubernetes' && node.variable('ETCD_ENDPOINTS') !== '';
  if (!usesEtcd(before) || usesEtcd(after)) return;
  yield {
    severity: 'block',
    code: 'calico-datastore-changed',
    message:
      'Calico keeps its addresses and policies in etcd, and would lose them by switching to the Kubernetes API. Move them first, with `calicoctl datastore migrate`.',
  };
}

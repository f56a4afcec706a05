import { ipFamily, NetloomError } from '@netloom/core';
import type { ControllerOptions, LoopName, Periods, Timing } from './options.js';

export interface Settings {
  readonly loops: readonly LoopName[];
  readonly clusterName: string;
  readonly clusterCIDRs: readonly string[];
  readonly dualStackNodeIps: boolean;
  readonly nodeConcurrency: number;
  readonly serviceConcurrency: number;
  /** The leader's Lease, which also holds the record of deletions. */
  readonly lease: { readonly namespace: string; readonly name: string };
  readonly timing: Timing;
}

export const DEFAULT_LEASE = { namespace: 'kube-system', name: 'cloud-controller-manager' };
export const DEFAULT_CLUSTER_NAME = 'kubernetes';

const TIMING: Timing = {
  nodeMonitorMs: 5000,
  addressRefreshMs: 300_000,
  routeResyncMs: 60_000,
  serviceRepairMs: 180_000,
  lostCreateWaitMs: 120_000,
  sweepMs: 60_000,
  memberSettleMs: 1000,
  firstRetryMs: 500,
  lastRetryMs: 60_000,
  firstServiceRetryMs: 5000,
  lastServiceRetryMs: 300_000,
  leastGatherMs: 50,
  mostGatherMs: 3000,
};

export function settingsOf(options: ControllerOptions): Settings {
  const timing = Object.entries(TIMING).map(([name, usual]) => [
    name,
    positive(`timing.${name}`, options.timing?.[name as keyof Periods] ?? usual),
  ]);
  const { namespace = DEFAULT_LEASE.namespace, name = DEFAULT_LEASE.name } =
    options.leaderElection || {};
  return {
    lease: { namespace, name },
    loops: options.loops ?? ['cloud-node', 'cloud-node-lifecycle', 'route', 'service'],
    clusterName: options.clusterName ?? DEFAULT_CLUSTER_NAME,
    clusterCIDRs: checkRanges(options.clusterCIDRs ?? []),
    dualStackNodeIps: options.dualStackNodeIps ?? true,
    nodeConcurrency: positive('nodeConcurrency', options.nodeConcurrency ?? 32),
    serviceConcurrency: positive('serviceConcurrency', options.serviceConcurrency ?? 32),
    timing: Object.fromEntries(timing) as Timing,
  };
}

function positive(name: string, value: number): number {
  // Anything larger overflows a timer, which then fires at once.
  if (value > 0) return Math.min(Math.ceil(value), 2 ** 31 - 1);
  throw new NetloomError('invalid-option', `${name} is ${value}.`, {
    hint: 'Give a number above zero.',
  });
}

/** These fence in the routes that may be removed, so a doubtful one is refused. */
function checkRanges(ranges: readonly string[]): readonly string[] {
  const families = new Set(ranges.map((range) => range.includes('/') && ipFamily(range)));
  if (families.size === ranges.length && [...families].every(Boolean)) return ranges;
  throw new NetloomError(
    'invalid-option',
    `The cluster CIDR ${JSON.stringify(ranges.join(','))} is not valid.`,
    { hint: 'Give one range, such as 100.96.0.0/11, or one of each family with a comma between.' },
  );
}

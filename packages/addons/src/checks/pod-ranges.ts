import { cidrContains, ipFamily, valueAt } from '@netloom/core';
import type { AddonFacts, CniTraits, KubeObject } from '@netloom/core';
import type { LiveCache } from '../cluster-state/context.js';
import { danger, warning, type PlanIssue } from '../model/issues.js';

export interface RangeChange {
  /** Empty if nothing runs, or its objects do not state a range. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly adopting: boolean;
  /** True if the provider runs already, and allocates addresses without the Nodes' ranges. */
  readonly ignoresNodes: boolean;
}

/** Where nothing shows the running range, the Nodes' ranges are the only hint of it, whatever the provider. */
export function ignoresNodes(running: AddonFacts = {}, traits: CniTraits = {}): boolean {
  if (traits.usesNodeRanges) return false;
  if (running.usesNodeRanges !== undefined) return !running.usesNodeRanges;
  return traits.usesNodeRanges === false && Boolean(running.podCIDRs?.length);
}

/** The running range is never blocked, so there is always a range that passes. */
export async function checkPodRanges(
  cache: LiveCache,
  addon: string,
  { before, after, adopting, ignoresNodes }: RangeChange,
): Promise<PlanIssue[]> {
  if (after.length === 0) return [];
  const isKept = (old: string): boolean =>
    after.some((range) => cidrContains(range, old) && cidrContains(old, range));
  const changes = !before.every(isKept);
  const issues: PlanIssue[] = [];
  if (changes) {
    const message = `The pod range changes from ${before.join(', ')} to ${after.join(', ')}. Running pods and the provider's stored state keep the old one. To keep it, set podCIDR to the old range.`;
    issues.push(danger('disruption', 'pod-range-changed', addon, message));
  }
  // A disagreement that was once accepted does not block every later change.
  if (ignoresNodes || (!adopting && !changes)) return issues;

  const strays = (await cache.nodes()).flatMap((node) =>
    podRangesOf(node)
      .filter(
        (own) =>
          after.some((range) => ipFamily(range) === ipFamily(own)) &&
          !after.some((range) => cidrContains(range, own)),
      )
      .map((own) => `${node.metadata.name} has ${own}`),
  );
  if (strays.length === 0) return issues;
  const examples =
    strays.slice(0, 3).join(', ') + (strays.length > 3 ? `, and ${strays.length - 3} more` : '');
  const problem = `The pod range ${after.join(', ')} disagrees with the Nodes' pod ranges (${examples}).`;
  const code = 'pod-range-disagrees';
  if (before.length === 0)
    return [
      danger('disruption', code, addon, `${problem} Set podCIDR to the cluster's real range.`),
    ];
  return changes
    ? [...issues, danger('disruption', code, addon, problem)]
    : [warning(code, addon, `${problem} It is the range that runs now, so nothing changes.`)];
}

function podRangesOf(node: KubeObject): string[] {
  return [valueAt(node, 'spec', 'podCIDRs') ?? valueAt(node, 'spec', 'podCIDR') ?? []]
    .flat()
    .map(String);
}

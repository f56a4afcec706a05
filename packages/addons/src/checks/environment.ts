import type { Channel } from '@netloom/core';
import { readAhead, type PlanContext } from '../cluster-state/context.js';
import type { DesiredAddon } from '../model/desired.js';
import type { PlanIssue } from '../model/issues.js';
import { all } from '../model/session.js';
import type { AddonPlan } from '../model/types.js';
import { gather, warnOfUnchecked } from './guard-inputs.js';
import { checkKernels } from './kernels.js';
import { checkServiceRanges } from './service-ranges.js';

/** Gives its verdict once the add-ons are planned. */
export type EnvironmentCheck = (plans: readonly AddonPlan[]) => Promise<PlanIssue[]>;

/**
 * Holds a cluster file against the cluster's Service ranges and the Nodes' kernels. Its reads start
 * at once, beside those of the plan, and so add no round trip.
 */
export function startEnvironmentCheck(
  { session: { kube, signal }, cluster: { discovery }, cache }: PlanContext,
  { cluster: file, traits }: Channel,
  cni: DesiredAddon | undefined,
): EnvironmentCheck | undefined {
  if (!file || !traits || traits.bringYourOwn) return undefined;
  const { leastKernel } = traits;
  const stated = traits.usesNodeNetwork ? { ...file, podCIDRs: [] } : file;
  // Servers before 1.33 have none, unless a feature gate is on.
  const resource = discovery.preferred('networking.k8s.io', 'ServiceCIDR');
  const readRanges = resource && {
    what: 'list servicecidrs.networking.k8s.io',
    read: () => kube.list(resource, { signal }),
  };
  const readNodes = leastKernel && {
    what: 'list nodes',
    read: async () => [...(await cache.nodes())],
  };
  const reading = all([readRanges, readNodes].map((read) => gather(read ? [read] : [])));
  readAhead(reading);

  return async (plans) => {
    const [ranges, nodes] = await reading;
    const addon = cni?.spec.name;
    const plan = plans.find(({ name }) => name === addon);
    const changes =
      plan !== undefined &&
      !['repair', 'adopt'].includes(plan.action) &&
      plan.changes.some(({ action }) => action !== 'keep');
    return [
      ...warnOfUnchecked(addon, ranges?.forbidden ?? [], "the cluster's Service ranges"),
      ...warnOfUnchecked(addon, nodes?.forbidden ?? [], "the Nodes' kernels"),
      ...(leastKernel ? checkKernels(nodes?.objects ?? [], leastKernel, { addon, changes }) : []),
      ...(await checkServiceRanges(ranges?.objects ?? [], stated, {
        addon,
        installs: plan?.action === 'install',
        isToldOf: async (range) => JSON.stringify((await cni?.objects()) ?? []).includes(range),
      })),
    ];
  };
}

import {
  cidrContains,
  cidrsOverlap,
  ipFamily,
  valueAt,
  type Cluster,
  type KubeObject,
} from '@netloom/core';
import { danger, warning, type PlanIssue } from '../model/issues.js';

/** The one that the API server makes from its `--service-cluster-ip-range`. */
const DEFAULT = 'kubernetes';

export interface ServiceRangeUse {
  readonly addon?: string;
  /** A network that runs is never blocked: neither range can be changed under it. */
  readonly installs: boolean;
  /** Whether the provider's objects are given this range. */
  isToldOf(range: string): Promise<boolean>;
}

/** Holds the file's ranges against the cluster's ServiceCIDR objects. */
export async function checkServiceRanges(
  objects: readonly KubeObject[],
  { podCIDRs, serviceCIDRs }: Pick<Cluster, 'podCIDRs' | 'serviceCIDRs'>,
  { addon, installs, isToldOf }: ServiceRangeUse,
): Promise<PlanIssue[]> {
  const issue = (breaks: boolean, code: string, message: string): PlanIssue =>
    addon && installs && breaks
      ? danger('disruption', code, addon, message)
      : warning(code, addon, message);
  const live = objects
    .filter(({ metadata }) => !('deletionTimestamp' in metadata))
    .flatMap((object) =>
      [valueAt(object, 'spec', 'cidrs') ?? []]
        .flat()
        .map((range) => ({ name: object.metadata.name, range: String(range) })),
    );
  const isStated = (range: string): boolean => serviceCIDRs.some((own) => cidrContains(own, range));

  // An overlap that the file itself shows has had its warning.
  const issues = live.flatMap(({ name, range }) =>
    podCIDRs
      .filter((pods) => cidrsOverlap(pods, range) && !isStated(range))
      .map((pods) => {
        const message = `The pod range ${pods} overlaps the cluster's ServiceCIDR ${name} (${range}), so a pod could get a Service's address. Choose another podCIDR.`;
        return issue(true, 'pods-overlap-service-cidr', message);
      }),
  );

  const defaults = live.filter(({ name }) => name === DEFAULT);
  for (const own of serviceCIDRs) {
    const ofFamily = live.filter(({ range }) => ipFamily(range) === ipFamily(own));
    const actual = ofFamily.find(({ name }) => name === DEFAULT)?.range;
    const outside = ofFamily.filter(({ range }) => !isStated(range));
    const isTold = outside.length > 0 && (await isToldOf(own));
    const harm = 'The provider is given that range, and would mishandle Services outside it.';
    if (ofFamily.length === 0 && defaults.length > 0) {
      const message = `The file's Service range is ${own}, but the cluster has none in IPv${ipFamily(own)}: it has ${defaults.map(({ range }) => range).join(' and ')}. Set serviceClusterIPRange to the cluster's range.`;
      issues.push(issue(false, 'service-range-disagrees', message));
    } else if (actual && !(isStated(actual) && cidrContains(actual, own))) {
      const breaks = isTold && !isStated(actual);
      const message = `The file's Service range is ${own}, but the cluster's is ${actual}. ${breaks ? `${harm} ` : ''}Set serviceClusterIPRange to the cluster's range.`;
      issues.push(issue(breaks, 'service-range-disagrees', message));
    } else if (isTold) {
      const names = outside.map(({ name, range }) => `${name} (${range})`).join(', ');
      const message = `The file's Service range, ${own}, leaves out the ServiceCIDR ${names}. ${harm}`;
      issues.push(issue(false, 'service-range-disagrees', message));
    }
  }
  return issues;
}

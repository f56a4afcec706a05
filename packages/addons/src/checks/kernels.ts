import { valueAt, type CniTraits, type KubeObject } from '@netloom/core';
import { danger, warning, type PlanIssue } from '../model/issues.js';

type LeastKernel = NonNullable<CniTraits['leastKernel']>;

/** As in `4.18.0-553.el8_10.x86_64`. ELRepo's and Oracle's own kernels lack those backports. */
const RED_HAT = /\.el\d(?!.*(elrepo|uek))/;
const SHOWN = 3;

/** Blocks only a change, and only where the provider is known to fail. A Node that reports no kernel is passed over. */
export function checkKernels(
  nodes: readonly KubeObject[],
  { what, version, redHat, failsBelow }: LeastKernel,
  { addon, changes }: { readonly addon?: string; readonly changes: boolean },
): PlanIssue[] {
  const linux = nodes.flatMap((node) => {
    const kernel = valueAt(node, 'status', 'nodeInfo', 'kernelVersion');
    const system = valueAt(node, 'status', 'nodeInfo', 'operatingSystem') || 'linux';
    return typeof kernel === 'string' && system === 'linux'
      ? { name: node.metadata.name, kernel }
      : [];
  });
  const below = (least: string | undefined): typeof linux =>
    linux.filter(
      ({ kernel }) => least && isOlder(kernel, redHat && RED_HAT.test(kernel) ? redHat : least),
    );
  const describe = (old: typeof linux): string => {
    const shown = old.slice(0, SHOWN).map(({ name, kernel }) => `${name} has ${kernel}`);
    const more = old.length > SHOWN ? `, and ${old.length - SHOWN} more` : '';
    const alternative = redHat ? ` (or Red Hat's ${redHat})` : '';
    return `${what} needs Linux ${version}${alternative} or later, but ${shown.join(', ')}${more}.`;
  };

  const failing = below(failsBelow);
  const unsupported = below(version).filter((node) => !failing.includes(node));
  const issues: PlanIssue[] = [];
  if (failing.length > 0) {
    const message = `${describe(failing)} It does not work there. Upgrade those nodes first.`;
    issues.push(
      addon && changes
        ? danger('disruption', 'kernel-too-old', addon, message)
        : warning('kernel-too-old', addon, message),
    );
  }
  if (unsupported.length > 0) {
    const message = `${describe(unsupported)} It may work there, but the upstream project does not support that.`;
    issues.push(warning('kernel-unsupported', addon, message));
  }
  return issues;
}

function isOlder(kernel: string, least: string): boolean {
  const [own] = /^\d+\.\d+(\.\d+)?/.exec(kernel) ?? [];
  const full = (text: string): string => [...text.split('.'), '0'].slice(0, 3).join('.');
  return own !== undefined && full(own).localeCompare(full(least), 'en', { numeric: true }) < 0;
}

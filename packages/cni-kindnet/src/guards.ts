import { guardSettings, resolveContainer } from '@netloom/core/plugin';
import type { GuardedSetting, GuardFinding, KubeObject } from '@netloom/core/plugin';
import { flagReader, runsFormerImage } from './inspect.js';
import { DAEMON, WORKLOAD } from './objects/names.js';

interface Daemon {
  readonly isFormerImage: boolean;
  flag(name: string): string | undefined;
}

const ADMIN_FLAGS = ['admin-network-policy', 'baseline-admin-network-policy'];

const isOn = (value = 'false'): boolean => /^(1|t|true)$/i.test(value);
const masquerades = ({ flag }: Daemon): boolean => isOn(flag('masquerading') ?? 'true');

const SETTINGS: readonly GuardedSetting<Daemon>[] = [
  {
    code: 'kindnet-cni-changed',
    subject: 'Giving pods their addresses and routes',
    read: ({ flag }) => !isOn(flag('disable-cni')),
    consequence: "That changes which CNI the nodes' new pods use.",
  },
  {
    code: 'kindnet-ipsec-changed',
    subject: 'The IPsec overlay',
    read: ({ flag }) => isOn(flag('ipsec-overlay')),
    consequence:
      'Until every pod has restarted, updated nodes and the rest cannot reach each other.',
  },
  {
    code: 'kindnet-masquerade-changed',
    subject: 'Masquerading',
    read: masquerades,
    consequence: 'Traffic that leaves the cluster gets another source address.',
  },
  {
    code: 'kindnet-masquerade-ranges-changed',
    subject: 'The list of ranges that are not masqueraded',
    read(daemon) {
      if (!masquerades(daemon)) return undefined;
      const ranges = new Set(daemon.flag('no-masquerade-cidr')?.split(',').filter(Boolean));
      return [...ranges].sort().join(', ') || 'none';
    },
    consequence: 'Those destinations see another source address, and may not answer it.',
  },
  {
    code: 'kindnet-nat64-removed',
    subject: 'NAT64',
    // Its default is on, but does nothing over IPv4, and the objects do not show the family.
    read: ({ flag }) => flag('nat64') && isOn(flag('nat64')),
    only: 'off',
    consequence: 'IPv6-only pods can no longer reach IPv4, unless the network has its own NAT64.',
  },
  {
    code: 'kindnet-policy-changed',
    subject: 'Network policy',
    read: ({ flag }) => isOn(flag('network-policy') ?? 'true'),
    consequence: 'That changes which traffic is allowed.',
  },
  {
    code: 'kindnet-admin-policy-changed',
    subject: 'Admin network policy',
    read: ({ flag, isFormerImage }) => isFormerImage && ADMIN_FLAGS.some((one) => isOn(flag(one))),
    consequence: 'That changes which traffic is allowed.',
  },
  {
    code: 'kindnet-admin-policy-unsupported',
    subject: 'A flag for admin network policy',
    read: ({ flag, isFormerImage }) => !isFormerImage && ADMIN_FLAGS.some(flag),
    only: 'on',
    consequence: 'kindnet v1.0.0 does not know that flag, and exits.',
  },
];

export function guards(live: readonly KubeObject[], next: readonly KubeObject[]): GuardFinding[] {
  const [before, after] = [live, next].map(daemonOf);
  return before && after ? guardSettings(SETTINGS, [{ before, after }]) : [];
}

function daemonOf(objects: readonly KubeObject[]): Daemon | undefined {
  const container = resolveContainer(objects, WORKLOAD, DAEMON);
  if (!container) return undefined;
  return { isFormerImage: runsFormerImage(objects), flag: flagReader(container.commandLine) };
}

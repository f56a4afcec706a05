import { ipFamily, type ClusterFacts, type Finding } from '@netloom/core/plugin';
import { chosenSettings } from '../objects/config/chosen.js';
import { FIXED } from '../objects/config/fixed.js';
import type { Options } from '../options/index.js';

interface Accepted {
  readonly wording: string;
  has(value: string): boolean;
}

function oneOf(list: string): Accepted {
  const values = list.split(' ');
  return { wording: `one of ${values.join(', ')}`, has: (value) => values.includes(value) };
}

function range(family: 4 | 6): Accepted {
  return {
    wording: `an IPv${family} range`,
    has: (value) => value.includes('/') && ipFamily(value) === family,
  };
}

/** As Go reads one. YAML's yes and no are not among them. */
const SWITCH: Accepted = {
  wording: 'true or false',
  has: (value) => /^([01tTfF]|[tT]rue|TRUE|[fF]alse|FALSE)$/.test(value),
};

function number(least: number, most: number): Accepted {
  return {
    wording: `a number from ${least} to ${most}`,
    has: (value) =>
      Number.isInteger(Number(value)) && Number(value) >= least && Number(value) <= most,
  };
}

const TABLE_SIZE = number(2 ** 10, 2 ** 24);

const ACCEPTED = new Map(
  Object.entries({
    'routing-mode': oneOf('tunnel native'),
    'tunnel-protocol': oneOf('vxlan geneve'),
    'tunnel-port': number(0, 65535),
    mtu: number(0, 65535),
    'cluster-pool-ipv4-mask-size': number(1, 32),
    'cluster-pool-ipv6-mask-size': number(1, 128),
    'kube-proxy-replacement': oneOf('true false'),
    'identity-allocation-mode': oneOf('crd kvstore doublewrite-readkvstore doublewrite-readcrd'),
    'max-connected-clusters': oneOf('255 511'),
    'service-no-backend-response': oneOf('reject drop'),
    'bpf-lb-mode': oneOf('snat dsr hybrid'),
    'bpf-lb-algorithm': oneOf('random maglev'),
    'bpf-lb-maglev-table-size': oneOf('251 509 1021 2039 4093 8191 16381 32749 65521 131071'),
    'bpf-ct-global-any-max': TABLE_SIZE,
    'bpf-ct-global-tcp-max': TABLE_SIZE,
    'bpf-nat-global-max': TABLE_SIZE,
    'ipv4-native-routing-cidr': range(4),
    'ipv6-native-routing-cidr': range(6),
    'install-iptables-rules': SWITCH,
  }),
);

/** Refuses each value in `extraConfig` that the agent cannot read, of the keys whose form is known here. */
export function* settingValues(cluster: ClusterFacts, options: Options): Iterable<Finding> {
  const chosen = chosenSettings(cluster, options);
  for (const [key, text] of Object.entries(options.extraConfig ?? {})) {
    const accepted =
      ACCEPTED.get(key) ?? (typeof (chosen[key] ?? FIXED[key]) === 'boolean' ? SWITCH : undefined);
    const value = text.trim();
    if (!accepted || value === '' || accepted.has(value)) continue;
    yield {
      severity: 'error',
      code: 'cilium-invalid-setting',
      path: ['extraConfig', key],
      message: `Cilium does not start with this value of ${key}.`,
      hint: `Use ${accepted.wording}.`,
    };
  }
}

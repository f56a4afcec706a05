import { guardSettings, readFlags, resolveContainer } from '@netloom/core/plugin';
import type { GuardedSetting, GuardFinding, KubeObject } from '@netloom/core/plugin';
import { DAEMON, POLICY_AGENT, WORKLOAD } from './objects/names.js';

/** Each method takes the daemon's own default, and gives undefined if the value cannot be read. */
interface Daemon {
  text(variable: string, unset: string): string | undefined;
  isOn(variable: string, unset?: boolean): boolean | undefined;
  readonly enforcesPolicy: boolean;
}

const TRUE = /^(1|t|true)$/i;
const NEW_NODES = 'Running pods keep the old setting until their node is replaced.';
const SOURCE = 'Traffic that leaves the VPC gets another source address, and may get no answer.';
const POLICY = 'That changes which traffic is allowed.';

const usesExternalSnat = ({ isOn }: Daemon): boolean | undefined =>
  isOn('AWS_VPC_K8S_CNI_EXTERNALSNAT');
const usesCustomNetwork = ({ isOn }: Daemon): boolean | undefined =>
  isOn('AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG');

const SETTINGS: readonly GuardedSetting<Daemon>[] = [
  {
    code: 'amazonvpc-ipv6-changed',
    subject: 'IPv6',
    read: ({ isOn }) => isOn('ENABLE_IPv6'),
    consequence: 'Old and new pods would have addresses of different families.',
  },
  {
    code: 'amazonvpc-custom-network-changed',
    subject: 'Taking subnets from ENIConfigs',
    read: usesCustomNetwork,
    consequence: `New pods get other subnets and security groups. ${NEW_NODES}`,
  },
  {
    code: 'amazonvpc-eni-config-changed',
    subject: "The label that names a Node's ENIConfig",
    read: (daemon) =>
      usesCustomNetwork(daemon)
        ? daemon.text('ENI_CONFIG_LABEL_DEF', 'k8s.amazonaws.com/eniConfig')
        : undefined,
    consequence: 'A node that finds no ENIConfig gets no more addresses.',
  },
  {
    code: 'amazonvpc-prefixes-changed',
    subject: 'Prefix delegation',
    read: ({ isOn }) => isOn('ENABLE_PREFIX_DELEGATION'),
    consequence: `That changes how many pods fit on a node. ${NEW_NODES}`,
  },
  {
    code: 'amazonvpc-provisioning-removed',
    subject: 'Getting addresses from EC2',
    read: ({ isOn }) =>
      !isOn('DISABLE_NETWORK_RESOURCE_PROVISIONING') && !isOn('ENABLE_IMDS_ONLY_MODE'),
    only: 'off',
    consequence: 'A node starts no more pods once the addresses that it has are in use.',
  },
  {
    code: 'amazonvpc-veth-prefix-changed',
    subject: "The prefix of the pods' interfaces",
    read: ({ text }) => text('AWS_VPC_K8S_CNI_VETHPREFIX', 'eni'),
    consequence: 'Rules that match by that prefix no longer match the running pods.',
  },
  {
    code: 'amazonvpc-masquerade-changed',
    subject: 'Leaving masquerading to a NAT gateway',
    read: usesExternalSnat,
    consequence: SOURCE,
  },
  {
    code: 'amazonvpc-masquerade-ranges-changed',
    subject: 'The list of ranges that are not masqueraded',
    read: (daemon) =>
      usesExternalSnat(daemon)
        ? undefined
        : daemon
            .text('AWS_VPC_K8S_CNI_EXCLUDE_SNAT_CIDRS', 'none')
            ?.split(/\s*,\s*/)
            .sort()
            .join(', '),
    consequence: SOURCE,
  },
  {
    code: 'amazonvpc-node-ports-removed',
    subject: 'Support for NodePorts',
    read: ({ isOn }) => isOn('AWS_VPC_CNI_NODE_PORT_SUPPORT', true),
    only: 'off',
    consequence: 'Replies from pods on a secondary interface leave through the wrong interface.',
  },
  {
    code: 'amazonvpc-pod-groups-removed',
    subject: 'Giving pods their own security groups',
    read: ({ isOn }) => isOn('ENABLE_POD_ENI'),
    only: 'off',
    consequence: POLICY,
  },
  {
    code: 'amazonvpc-pod-groups-mode-changed',
    subject: "The mode of the pods' security groups",
    read: ({ isOn, text }) =>
      isOn('ENABLE_POD_ENI') ? text('POD_SECURITY_GROUP_ENFORCING_MODE', 'strict') : undefined,
    consequence: POLICY,
  },
  {
    code: 'amazonvpc-policy-changed',
    subject: 'Network policy',
    read: ({ enforcesPolicy }) => enforcesPolicy,
    consequence: POLICY,
  },
  {
    code: 'amazonvpc-policy-mode-changed',
    subject: 'The mode of network policy',
    read: ({ text }) => text('NETWORK_POLICY_ENFORCING_MODE', 'standard')?.toLowerCase(),
    consequence: 'In strict mode, a new pod has no traffic until a policy allows it.',
  },
];

export function guards(live: readonly KubeObject[], next: readonly KubeObject[]): GuardFinding[] {
  const [before, after] = [live, next].map(daemonOf);
  return before && after ? guardSettings(SETTINGS, [{ before, after }]) : [];
}

function daemonOf(objects: readonly KubeObject[]): Daemon | undefined {
  const env = resolveContainer(objects, WORKLOAD, DAEMON)?.env;
  if (!env) return undefined;
  const text: Daemon['text'] = (variable, unset) => {
    const value = env[variable] || unset;
    return typeof value === 'string' ? value : undefined;
  };
  const agentFlags = readFlags(
    resolveContainer(objects, WORKLOAD, POLICY_AGENT)?.commandLine ?? [],
  );
  return {
    text,
    isOn(variable, unset = false) {
      const value = text(variable, String(unset));
      return value === undefined ? undefined : TRUE.test(value);
    },
    enforcesPolicy: TRUE.test(agentFlags.get('enable-network-policy')?.at(-1) ?? ''),
  };
}

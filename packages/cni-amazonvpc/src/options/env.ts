import type { ClusterFacts, EnvSource } from '@netloom/core/plugin';
import { RELEASE } from './images.js';
import type { Options } from './index.js';

/** kOps' values, which `env` may replace. */
const DEFAULTS = {
  AWS_VPC_CNI_NODE_PORT_SUPPORT: 'true',
  AWS_VPC_ENI_MTU: '9001',
  AWS_VPC_K8S_CNI_CONFIGURE_RPFILTER: 'false',
  AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: 'false',
  AWS_VPC_K8S_CNI_EXTERNALSNAT: 'false',
  AWS_VPC_K8S_CNI_LOGLEVEL: 'DEBUG',
  AWS_VPC_K8S_CNI_LOG_FILE: '/host/var/log/aws-routed-eni/ipamd.log',
  AWS_VPC_K8S_CNI_RANDOMIZESNAT: 'prng',
  AWS_VPC_K8S_CNI_VETHPREFIX: 'eni',
  AWS_VPC_K8S_PLUGIN_LOG_FILE: '/var/log/aws-routed-eni/plugin.log',
  AWS_VPC_K8S_PLUGIN_LOG_LEVEL: 'DEBUG',
  DISABLE_INTROSPECTION: 'false',
  DISABLE_METRICS: 'false',
  DISABLE_NETWORK_RESOURCE_PROVISIONING: 'false',
  ENABLE_POD_ENI: 'false',
  ENABLE_PREFIX_DELEGATION: 'false',
  ENABLE_SUBNET_DISCOVERY: 'true',
  NETWORK_POLICY_ENFORCING_MODE: 'standard',
  WARM_ENI_TARGET: '1',
  WARM_PREFIX_TARGET: '1',
};

export const NODE_NAME: EnvSource = { fieldRef: { apiVersion: 'v1', fieldPath: 'spec.nodeName' } };

export type Settings = typeof DEFAULTS & Readonly<Record<string, string>>;

/** The defaults, and over them the file's variables, of which the last with each name counts. */
export function settingsOf({ env = [] }: Pick<Options, 'env'>): Settings {
  return { ...DEFAULTS, ...Object.fromEntries(env.map(({ name, value }) => [name, value])) };
}

/** These follow from the cluster, so `env` cannot set them. */
export function derivedSettings({ name }: Pick<ClusterFacts, 'name'>): Record<string, string> {
  // By these tags, kOps finds the interfaces to delete with the cluster.
  const tags = { KubernetesCluster: name, [`kubernetes.io/cluster/${name}`]: 'owned' };
  return { ADDITIONAL_ENI_TAGS: JSON.stringify(tags), ENABLE_IPv4: 'true', ENABLE_IPv6: 'false' };
}

/** What the daemon is told of itself, which `env` cannot set either. */
export function identity({ name }: Pick<ClusterFacts, 'name'>): Record<string, string | EnvSource> {
  return {
    VPC_CNI_VERSION: RELEASE,
    MY_NODE_NAME: NODE_NAME,
    MY_POD_NAME: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } },
    CLUSTER_NAME: name,
  };
}

/** Whether a running daemon's variable is one for `env`: neither a default, nor one that follows from the cluster. */
export function isOwnSetting(name: string, value: string): boolean {
  const cluster = { name: '' };
  const isFixed = Object.hasOwn({ ...derivedSettings(cluster), ...identity(cluster) }, name);
  return !isFixed && settingsOf({})[name] !== value;
}

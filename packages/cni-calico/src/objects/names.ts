// These are kOps' names, so that a cluster which kOps set up is adopted in place.

export const NAMESPACE = 'kube-system';

/** Each names a workload and its container. */
export const NODE = 'calico-node';
export const CONTROLLERS = 'calico-kube-controllers';
export const TYPHA = 'calico-typha';

export const WORKLOAD = { namespace: NAMESPACE, name: NODE } as const;

export const CALICO_GROUP = 'crd.projectcalico.org';
export const POLICY_GROUP = 'policy.networking.k8s.io';

/** On calico-node's DaemonSet, from `import`: the file states the IPPools, and patches keep their old variables. */
export const FOLLOWS_POOLS = 'netloom.dev/follows-ip-pools';

export const CNI_CONFIG_FILE = '10-calico.conflist';

export const TYPHA_PORT = 5473;
export const TYPHA_HEALTH_PORT = 9098;

// These are kOps' names, so that a cluster which kOps set up is adopted in place.

export const WORKLOAD = { namespace: 'kube-system', name: 'aws-node' } as const;

/** The DaemonSet's selector, which cannot change once it exists. */
export const SELECTOR = { 'k8s-app': 'aws-node' } as const;

export const LABELS = {
  ...SELECTOR,
  'app.kubernetes.io/name': 'aws-node',
  'app.kubernetes.io/instance': 'aws-vpc-cni',
} as const;

/** The container that runs ipamd. */
export const DAEMON = 'aws-node';

export const INSTALLER = 'aws-vpc-cni-init';
export const POLICY_AGENT = 'aws-eks-nodeagent';

export const CONFIG_GROUP = 'crd.k8s.amazonaws.com';

export const POLICY_GROUP = 'networking.k8s.aws';

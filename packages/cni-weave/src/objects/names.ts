// These are kOps' names, so that a cluster which kOps set up is adopted in place.

export const WORKLOAD = { namespace: 'kube-system', name: 'weave-net' } as const;

/** Also the DaemonSet's selector, which cannot change once it exists. */
export const LABELS = { name: 'weave-net' } as const;

/** The container that runs Weave itself. */
export const ROUTER = 'weave';

export const POLICY_CONTROLLER = 'weave-npc';

export const PASSWORD_KEY = 'network-password';

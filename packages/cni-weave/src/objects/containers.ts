import { envVars, withoutDigest, type ClusterFacts, type EnvSource } from '@netloom/core/plugin';
import type { Container } from 'kubernetes-types/core/v1.js';
import type { Options } from '../options/index.js';
import { PASSWORD_KEY, POLICY_CONTROLLER, ROUTER } from './names.js';
import type { Mount } from './volumes.js';

type Quantity = string | number;

const NODE_NAME: EnvSource = { fieldRef: { apiVersion: 'v1', fieldPath: 'spec.nodeName' } };
const IPTABLES_LOCK: Mount = {
  name: 'xtables-lock',
  mountPath: '/run/xtables.lock',
  readOnly: false,
};

/** Loads kernel modules, and installs the CNI binary and its config on the node. */
export function installer(options: Options): Container {
  return {
    name: 'weave-init',
    image: image('weave-kube', options),
    command: ['/home/weave/init.sh'],
    securityContext: { privileged: true },
    volumeMounts: [
      { name: 'cni-bin', mountPath: '/host/opt' },
      { name: 'cni-bin2', mountPath: '/host/home' },
      { name: 'cni-conf', mountPath: '/host/etc' },
      { name: 'lib-modules', mountPath: '/lib/modules' },
      IPTABLES_LOCK,
    ] satisfies Mount[],
  };
}

export function router(cluster: ClusterFacts, options: Options): Container {
  const { noMasqLocal, passwordSecret } = options;
  return {
    name: ROUTER,
    image: image('weave-kube', options),
    command: ['/home/weave/launch.sh'],
    env: envVars({
      INIT_CONTAINER: true,
      HOSTNAME: NODE_NAME,
      IPALLOC_RANGE: cluster.podCIDRs[0],
      WEAVE_MTU: options.mtu,
      // Weave takes anything but "0" for on, "false" included.
      NO_MASQ_LOCAL: noMasqLocal === undefined ? undefined : Number(noMasqLocal),
      CONN_LIMIT: options.connLimit,
      EXTRA_ARGS: options.netExtraArgs || undefined,
      WEAVE_PASSWORD: passwordSecret && {
        secretKeyRef: { name: passwordSecret, key: PASSWORD_KEY },
      },
    }),
    ports: [{ name: 'metrics', containerPort: 6782 }],
    readinessProbe: { httpGet: { host: '127.0.0.1', path: '/status', port: 6784 } },
    resources: {
      requests: resourceList(options.cpuRequest, options.memoryRequest),
      limits: resourceList(options.cpuLimit, options.memoryLimit),
    },
    securityContext: { privileged: true },
    volumeMounts: [
      { name: 'weavedb', mountPath: '/weavedb' },
      // Weave derives its peer name from the machine's id, which is in one of these two.
      { name: 'dbus', mountPath: '/host/var/lib/dbus', readOnly: true },
      { name: 'cni-machine-id', mountPath: '/host/etc/machine-id', readOnly: true },
      IPTABLES_LOCK,
    ] satisfies Mount[],
  };
}

export function policyController(options: Options): Container {
  return {
    name: POLICY_CONTROLLER,
    image: image('weave-npc', options),
    env: envVars({ HOSTNAME: NODE_NAME, EXTRA_ARGS: options.npcExtraArgs || undefined }),
    ports: [{ name: 'metrics', containerPort: 6781 }],
    resources: {
      requests: resourceList(options.npcCPURequest, options.npcMemoryRequest),
      limits: resourceList(options.npcCPULimit, options.npcMemoryLimit),
    },
    securityContext: { privileged: true },
    volumeMounts: [IPTABLES_LOCK],
  };
}

function image(name: string, { imageRepository, version }: Options): string {
  return `${imageRepository}/${name}:${name === 'weave-kube' ? version : withoutDigest(version)}`;
}

function resourceList(cpu: Quantity | undefined, memory: Quantity): Record<string, string> {
  return { ...(cpu !== undefined && { cpu: String(cpu) }), memory: String(memory) };
}

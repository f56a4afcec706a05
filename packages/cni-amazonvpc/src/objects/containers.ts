import { envVars, type ClusterFacts, type EnvVar } from '@netloom/core/plugin';
import type { Container, Probe } from 'kubernetes-types/core/v1.js';
import { derivedSettings, identity, NODE_NAME, settingsOf } from '../options/env.js';
import { imagesOf } from '../options/images.js';
import type { Options } from '../options/index.js';
import { DAEMON, INSTALLER, POLICY_AGENT } from './names.js';
import { mount } from './volumes.js';

const RESOURCES = { requests: { cpu: '25m' } };
const AGENT_METRICS_PORT = 8162;

/** Installs the standard CNI binaries, and sets the primary interface's sysctls. */
export function installer(options: Options): Container {
  return {
    name: INSTALLER,
    image: imagesOf(options).init,
    imagePullPolicy: 'IfNotPresent',
    env: envVars({ DISABLE_TCP_EARLY_DEMUX: false, ENABLE_IPv6: false }),
    resources: RESOURCES,
    securityContext: { privileged: true },
    volumeMounts: [mount('cni-bin-dir', '/host')],
  };
}

export function daemon(cluster: ClusterFacts, options: Options): Container {
  return {
    name: DAEMON,
    image: imagesOf(options).daemon,
    env: daemonEnv(cluster, options),
    ports: [{ name: 'metrics', containerPort: 61678 }],
    livenessProbe: probe(60),
    readinessProbe: probe(1),
    resources: RESOURCES,
    securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'] } },
    volumeMounts: [
      mount('cni-bin-dir', '/host'),
      mount('cni-net-dir', '/host'),
      mount('log-dir', '/host'),
      mount('run-dir'),
      mount('xtables-lock'),
    ],
  };
}

/** It runs with policy off, as in kOps: the controller that feeds it is not part of this add-on. */
export function policyAgent(options: Options): Container {
  const flags = {
    'enable-ipv6': false,
    'enable-network-policy': false,
    'enable-cloudwatch-logs': false,
    'enable-policy-event-logs': false,
    'log-file': `${mount('log-dir').mountPath}/network-policy-agent.log`,
    'metrics-bind-addr': `:${AGENT_METRICS_PORT}`,
    'health-probe-bind-addr': ':8163',
    'conntrack-cache-cleanup-period': 300,
    'conntrack-cache-table-size': 524288,
    'log-level': 'debug',
  };
  return {
    name: POLICY_AGENT,
    image: imagesOf(options).policyAgent,
    imagePullPolicy: 'IfNotPresent',
    args: Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    env: envVars({ MY_NODE_NAME: NODE_NAME }),
    ports: [{ name: 'agentmetrics', containerPort: AGENT_METRICS_PORT }],
    resources: RESOURCES,
    securityContext: { privileged: true, capabilities: { add: ['NET_ADMIN'] } },
    volumeMounts: [
      mount('cni-bin-dir', '/host'),
      mount('bpf-pin-path'),
      mount('log-dir'),
      mount('run-dir'),
    ],
  };
}

/** In kOps' order: the settings by the bytes of their names, then the rest. */
function daemonEnv(cluster: ClusterFacts, options: Options): EnvVar[] {
  const own = identity(cluster);
  const settings = envVars({ ...settingsOf(options), ...derivedSettings(cluster) })
    .filter(({ name }) => !Object.hasOwn(own, name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  return [...settings, ...envVars(own)];
}

function probe(initialDelaySeconds: number): Probe {
  const flags = ['-addr=:50051', '-connect-timeout=5s', '-rpc-timeout=5s'];
  const command = ['/app/grpc-health-probe', ...flags];
  return { exec: { command }, initialDelaySeconds, timeoutSeconds: 10 };
}

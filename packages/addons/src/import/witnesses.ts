// What the cluster's own components say of it, whichever CNI runs.
import { cidrContains, ipFamily, isRecord, parseYaml, valueAt } from '@netloom/core';
import type { KubeObject } from '@netloom/core';
import { listAt } from '../objects/content.js';
import { describe, refOf } from '../objects/identity.js';

/** A value, and where it was read. */
export interface Statement {
  readonly value: string;
  readonly origin: string;
  readonly isGuess?: boolean;
}

/** Each list has the most reliable first. */
export type Witnessed = Record<
  'name' | 'podCIDR' | 'serviceCIDR' | 'apiEndpoint' | 'cloud',
  Statement[]
>;

/** `objects` are kube-system's static pods, the installer's ConfigMaps, and the ServiceCIDRs. */
export function witness(objects: readonly KubeObject[], nodes: readonly KubeObject[]): Witnessed {
  const named = (kind: string, name: string): KubeObject[] =>
    objects.filter((object) => object.kind === kind && object.metadata.name === name);
  const inFile = (name: string, ...path: (string | number)[]): Statement[] =>
    named('ConfigMap', name).flatMap((configMap) =>
      documentsIn(configMap).flatMap((document) =>
        stated(configMap, valueAt(document, ...path), path.at(-1)),
      ),
    );
  const flag = (program: string, name: string): Statement[] =>
    objects
      .filter(({ kind, metadata }) => kind === 'Pod' && metadata.name.startsWith(program))
      .flatMap((pod) => stated(pod, flagOf(pod, name), `--${name}`));
  const server = ['clusters', 0, 'cluster', 'server'];
  return {
    name: [
      ...inFile('kubeadm-config', 'clusterName'),
      ...flag('kube-controller-manager', 'cluster-name'),
    ],
    podCIDR: [
      ...flag('kube-controller-manager', 'cluster-cidr'),
      ...inFile('kubeadm-config', 'networking', 'podSubnet'),
      ...inFile('kube-proxy', 'clusterCIDR'),
      ...flag('kube-proxy', 'cluster-cidr'),
    ],
    serviceCIDR: [
      ...named('ServiceCIDR', 'kubernetes').flatMap((object) =>
        stated(object, listAt(object, 'spec', 'cidrs').join()),
      ),
      ...flag('kube-apiserver', 'service-cluster-ip-range'),
      ...inFile('kubeadm-config', 'networking', 'serviceSubnet'),
    ],
    apiEndpoint: [
      ...inFile('kubeadm-config', 'controlPlaneEndpoint'),
      ...inFile('kube-proxy', ...server),
      ...flag('kube-proxy', 'master'),
      ...inFile('cluster-info', ...server),
    ]
      .map((one) => ({ ...one, value: one.value.replace(/^https:\/\/|\/$/g, '') }))
      // What pods on the control plane may use says nothing of the other nodes.
      .filter(({ value }) => !/^(localhost|127\.[\d.]+|\[::1\])(:|$)|@/.test(value)),
    cloud: nodes.slice(0, 1).flatMap((node) => {
      const id = String(valueAt(node, 'spec', 'providerID'));
      return stated(node, /^(aws|azure|gce|openstack):/.exec(id)?.[1], 'providerID');
    }),
  };
}

function stated(object: KubeObject, value: unknown, field?: string | number): Statement[] {
  if (typeof value !== 'string' || value === '') return [];
  return [{ value, origin: [describe(refOf(object)), field].filter(Boolean).join(': ') }];
}

function documentsIn({ data }: KubeObject): unknown[] {
  return Object.values(isRecord(data) ? data : {}).flatMap((text) => {
    try {
      return parseYaml('', String(text)).map(({ value }) => value);
    } catch {
      // Not every key holds YAML.
      return [];
    }
  });
}

function flagOf(pod: KubeObject, name: string): string | undefined {
  const container = valueAt(pod, 'spec', 'containers', 0);
  const line = ['command', 'args'].flatMap((list) => listAt(container, list)).join(' ');
  return new RegExp(`--${name}[= ]["']?([^\\s"']+)`).exec(line)?.[1];
}

const KOPS_POD_RANGE = '100.96.0.0/11';

/** Nodes show only their own shares, so this is the narrowest usual IPv4 range that holds them all. */
export function guessPodRange(nodes: readonly KubeObject[]): Statement[] {
  const shares = nodes
    .flatMap((node) => listAt(node, 'spec', 'podCIDRs'))
    .map(String)
    .filter((range) => ipFamily(range) === 4);
  if (shares.length === 0) return [];
  const [a = 0, b = 0] = shares[0]?.split('.').map(Number) ?? [];
  const around = Array.from(
    { length: 9 },
    (_, bits) => `${a}.${(b >> bits) << bits}.0.0/${16 - bits}`,
  );
  return [KOPS_POD_RANGE, ...around]
    .filter((range) => shares.every((share) => cidrContains(range, share)))
    .slice(0, 1)
    .map((value) => ({ value, origin: "a guess from the Nodes' podCIDRs", isGuess: true }));
}

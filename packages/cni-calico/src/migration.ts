import { valueAt } from '@netloom/core/plugin';
import type { Coexistence, KubeObject, Leftovers } from '@netloom/core/plugin';
import { detectionOf } from './guards/addresses.js';
import { felixOf } from './guards/felix.js';
import { readNode } from './inspect.js';
import { CNI_CONFIG_FILE, NODE, WORKLOAD } from './objects/names.js';

const target = { kind: 'DaemonSet', ...WORKLOAD };

export const coexistence: Coexistence = {
  obstacles(objects) {
    const running = readNode(objects);
    return running && felixOf(running, []).isOn('BPFEnabled')
      ? [
          "Calico's eBPF data plane takes over the nodes' interfaces. Run it with kube-proxy and without bpfEnabled for the migration.",
        ]
      : [];
  },
  patches(objects, stagingFolder) {
    const running = readNode(objects);
    // The first interface that it finds may be the other CNI's.
    const env = (['IP', 'IP6'] as const)
      .filter((family) => running && detectionOf(running, family) === 'first-found')
      .map((family) => ({
        name: `${family}_AUTODETECTION_METHOD`,
        value: 'kubernetes-internal-ip',
        valueFrom: null,
      }));
    // The config names its kubeconfig, which is in the same folder, by the node's path.
    const installer = { name: 'install-cni', env: [{ name: 'CNI_NET_DIR', value: stagingFolder }] };
    // Its preStop hook marks the Node NetworkUnavailable, which nothing would lift once Calico has gone.
    const node = { name: NODE, lifecycle: { preStop: null }, ...(env.length > 0 && { env }) };
    const spec = {
      containers: [node],
      ...(stagingFolder !== undefined && { initContainers: [installer] }),
    };
    // It would take kubenet's leases, which are under the same network name, for an older Calico's.
    const upgrader = stagingFolder === undefined ? -1 : indexOfUpgrader(objects);
    const path = `/spec/template/spec/initContainers/${upgrader}`;
    return [
      ...(upgrader >= 0 ? [{ target, json: [{ op: 'remove' as const, path }] }] : []),
      { target, merge: { spec: { template: { spec } } } },
    ];
  },
};

function indexOfUpgrader(objects: readonly KubeObject[]): number {
  const workload = objects.find(({ kind }) => kind === target.kind);
  return [valueAt(workload, 'spec', 'template', 'spec', 'initContainers')]
    .flat()
    .findIndex((container) => valueAt(container, 'name') === 'upgrade-ipam');
}

export const leftovers: Leftovers = {
  links: ['vxlan.calico', 'vxlan-v6.calico', 'wireguard.cali', 'wg-v6.cali'],
  podLinks: ['cali*'],
  daemons: ['calico-node'],
  // 80 is Felix's own number.
  routes: [{ protocol: '80' }, { protocol: 'bird', device: 'tunl0' }],
  chains: ['cali-*'],
  rules: ['* --comment "cali:*'],
  tables: ['calico'],
  ipsets: ['cali40*', 'cali60*'],
  files: [
    `/etc/cni/net.d/${CNI_CONFIG_FILE}`,
    '/etc/cni/net.d/calico-kubeconfig',
    '/opt/cni/bin/calico',
    '/opt/cni/bin/calico-ipam',
    '/var/lib/calico/mtu',
    '/var/lib/calico/nodename',
    '/var/lib/calico',
  ],
  remains:
    "Its CRDs stay, with their IPPools. With IP-in-IP, tunl0 and BIRD's other routes to the old range stay until the node reboots.",
};

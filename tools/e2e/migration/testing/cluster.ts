// Three real nodes on one CNI, ready to migrate to another.
import { expect } from 'vitest';
import { fromGuide } from '../../docs/testing/steps.js';
import { NETLOOM_IMAGE, type NetloomImage } from '../../testing/lab/image.js';
import {
  BUSYBOX,
  startLab,
  type Lab,
  type LabNode,
  type LabOptions,
} from '../../testing/lab/kubernetes.js';
import { addCalicoImages, calicoSpec } from '../../testing/lab/stand-ins/calico.js';
import { addCiliumImages, ciliumSpec } from '../../testing/lab/stand-ins/cilium.js';
import { addFlannelImages, flannelSpec } from '../../testing/lab/stand-ins/flannel.js';
import { addWeaveImages, weaveSpec } from '../../testing/lab/stand-ins/weave.js';

/** `network` is how its pods' addresses begin, and `traces` fits all that it leaves on a node. */
export const PROVIDERS = {
  weave: {
    add: addWeaveImages,
    spec: weaveSpec(),
    network: /^10\.(3[2-9]|4[0-7])\b/,
    traces: /weave|vethwe|vxlan-6784/i,
  },
  flannel: {
    add: addFlannelImages,
    spec: flannelSpec(),
    network: /^100\.96\b/,
    traces: /flannel|cni0/i,
  },
  calico: {
    add: addCalicoImages,
    spec: calicoSpec({ podCIDR: '10.48.0.0/16' }),
    network: /^10\.48\b/,
    traces: /cali/,
  },
  cilium: {
    add: addCiliumImages,
    spec: ciliumSpec(),
    network: /^10\.64\b/,
    traces: /cilium(?!\/cgroup)/i,
  },
  kubenet: {
    add: (lab: Lab) => lab.addRoutes(),
    spec: { podCIDR: '100.96.0.0/11', networking: { kubenet: {} } },
    network: /^100\.96\b/,
    traces: /kubenet|cbr0|NETLOOM-MASQ/,
  },
};
export type Provider = keyof typeof PROVIDERS;

const SURVEY = `ip -o link; ip route; iptables-save | grep -v KUBE-S; ipset list -n
find /etc/cni /opt/cni/bin /var/lib/weave /var/lib/calico /run/flannel -type f 2>/dev/null; true`;

export async function startCluster(
  image: Pick<NetloomImage, 'loadOnto'>,
  providers: readonly Provider[],
  options: LabOptions = {},
) {
  const lab = await startLab({ proxy: 'iptables', dns: true, ...options });
  const nodes: LabNode[] = [];
  let files = 0;

  function fileOf(spec: object): string {
    const head = { apiVersion: 'kops.k8s.io/v1alpha2', kind: 'Cluster', metadata: { name: 'lab' } };
    const netloom = { ...(spec as { netloom?: object }).netloom, apiEndpoint: '10.250.0.1' };
    return lab.write(
      `cluster-${++files}.json`,
      JSON.stringify({ ...head, spec: { ...spec, netloom } }),
    );
  }

  /** Also after a reboot, which takes what the lab's nodes have no systemd to put back. */
  async function prepare(node: LabNode, provider: Provider): Promise<void> {
    // No policy controller is packaged, so this rule does what the probe's NetworkPolicy asks.
    await node.exec('iptables', '-I', 'FORWARD', '-p', 'tcp', '--dport', '8081', '-j', 'DROP');
    const file = fileOf(PROVIDERS[provider].spec);
    const flags = ['--cni-plugins', lab.cniPlugins, '--kubeconfig=/etc/kubernetes/kubelet.conf'];
    await node.netloom('node', 'apply', '-f', file, '--yes', ...flags);
  }

  async function join(...names: string[]): Promise<void> {
    const joining: LabNode[] = [];
    for (const name of names) joining.push(await lab.bootNode(name));
    nodes.push(...joining);
    await image.loadOnto(...joining);
    for (const provider of providers) await PROVIDERS[provider].add(lab, joining);
    await Promise.all(joining.map((node) => prepare(node, providers[0]!)));
  }

  const flagsFor = (spec: object) => [
    ...fromGuide('leaving-weave', 'netloom migrate -f new.yaml', fileOf(spec)),
    ...['--yes', '--probe-image', BUSYBOX],
    ...['--agent-image', NETLOOM_IMAGE, '--cni-plugins', lab.cniPlugins, '--timeout=2m'],
  ];

  /** The provider of each running pod that has an address of its own, by node. */
  async function networks(): Promise<Record<string, string>> {
    const { items } = JSON.parse(await lab.kubectl('get', 'pods', '-A', '-ojson'));
    const found: Record<string, Set<string>> = {};
    for (const { spec, status, metadata } of items) {
      if (spec.hostNetwork || status.phase !== 'Running' || metadata.labels?.['netloom.dev/probe'])
        continue;
      const provider = providers.find((name) => PROVIDERS[name].network.test(status.podIP));
      (found[spec.nodeName] ??= new Set()).add(provider ?? status.podIP);
    }
    return Object.fromEntries(
      Object.entries(found).map(([node, names]) => [node, [...names].sort().join('+')]),
    );
  }

  const cordoned = () =>
    lab.kubectl(
      'get',
      'nodes',
      '--field-selector=spec.unschedulable=true',
      '-ojsonpath={.items[*].metadata.name}',
    );

  try {
    await join('n1', 'n2', 'n3');
    await lab.kubectl(
      'label',
      '--overwrite',
      'node',
      'n1',
      'node-role.kubernetes.io/control-plane=',
    );
    const first = fileOf(PROVIDERS[providers[0]!].spec);
    await lab.netloom('apply', '-f', first, '--yes', '--wait', '--allow=pod-range-disagrees');
    await lab.kubectl('wait', 'nodes', '--all', '--for=condition=Ready', '--timeout=90s');
  } catch (error) {
    await lab.stop();
    throw error;
  }

  return {
    lab,
    nodes,
    join,
    prepare,
    fileOf,
    flagsFor,
    networks,
    cordoned,

    async migrate(spec: object, ...flags: string[]) {
      const { code, stdout, stderr } = await lab.netloom.attempt(
        ...flagsFor(spec),
        ...flags,
        '-ojson',
      );
      return { code, stderr, ...JSON.parse(stdout) };
    },

    /** Every pod is on `kept`, and neither the nodes nor the API hold anything of `gone` or of the migration. */
    async expectAlone(kept: Provider, gone: Provider): Promise<void> {
      expect(new Set(Object.values(await networks()))).toEqual(new Set([kept]));
      for (const { name, exec } of nodes) {
        const lines = (await exec('sh', '-c', SURVEY)).split('\n');
        const left = lines.filter(
          (line) => PROVIDERS[gone].traces.test(line) || /netloom-(migration|staged)/.test(line),
        );
        expect(left, name).toEqual([]);
        expect(
          lines.some((line) => PROVIDERS[kept].traces.test(line)),
          name,
        ).toBe(true);
      }
      expect(await lab.kubectl('get', 'daemonsets,configmaps', '-A', '-oname')).not.toMatch(
        PROVIDERS[gone].traces,
      );
      expect(await lab.kubectl('get', 'nodes,namespaces', '-ojson')).not.toMatch(
        /netloom\.dev\/(migration|cordoned)/,
      );
      expect(await cordoned()).toBe('');
      const plan = await lab.netloom('plan', '-f', fileOf(PROVIDERS[kept].spec), '-ojson');
      expect(JSON.parse(plan)).toMatchObject({ changed: false });
    },
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

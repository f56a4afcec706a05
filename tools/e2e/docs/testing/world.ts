// What the reader of a guide has: a real API server, three simulated nodes and, if needed, the simulated cloud.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useCluster } from '@netloom/addons/testing';
import { runController } from '@netloom/cloud-controller';
import { openstack } from '@netloom/cloud-openstack';
import { valueAt, type KubeObject } from '@netloom/core';
import { create, startCloud } from '@netloom/openstack-sim';
import { simulateKubelets } from '@netloom/probe/testing';
import { standInForKubelets } from '@netloom/rollout/testing';
import { version } from 'netloom/testing';
import { afterEach, beforeEach, onTestFinished } from 'vitest';
import { simulateDaemonSets } from '../../canary/testing/daemon-sets.js';
import { scratchFolder } from '../../testing/cli.js';
import { named, node } from '../../testing/cluster.js';
import { follow, type Desk, type Script } from './follow.js';
import { stepsOf, type Step } from './steps.js';

const NODES = ['n1', 'n2', 'n3'];
const PODS = '10.32.0.0/12';
const SERVICES = '10.96.0.0/12';
export const WEB = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', namespace: 'default' },
};
const DEPLOYMENTS = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
  namespaced: true,
};

export function clusterFile(networking: string, more = ''): string {
  return `apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: east
spec:
${more}  podCIDR: ${PODS}
  serviceClusterIPRange: ${SERVICES}
  networking:
    ${networking}
`;
}

export function useWorld() {
  const cluster = useCluster({ apiServerArgs: [`--service-cluster-ip-range=${SERVICES}`] });
  const scratch = scratchFolder();
  for (const name of ['bridge', 'host-local', 'loopback', 'portmap', 'bandwidth'])
    scratch.write(`cni-plugins/${name}`, name);
  let desk: Desk;
  let probes: ReturnType<typeof simulateKubelets>;
  let others: { stop(): Promise<void> }[];

  beforeEach(async () => {
    const folder = mkdtempSync(join(scratch.path, 'desk-'));
    const { kubeconfig, kubectl } = cluster.plane;
    desk = { folder, kubeconfig, kubectl: kubectl!, cniPlugins: join(scratch.path, 'cni-plugins') };
    await cluster.create(named('v1', 'ServiceAccount', 'default'));
    probes = simulateKubelets(cluster.direct);
    for (const [at, name] of NODES.entries()) await probes.addNode(name, { range: `10.32.${at}` });
    others = [
      standInForKubelets(cluster.direct, join(folder, 'nodes'), version),
      simulateDaemonSets(cluster, NODES),
      markDeploymentsReady(),
    ];
  });
  afterEach(async () => {
    await Promise.all([probes, ...others].map((each) => each.stop()));
    // What `useCluster` does not empty.
    await cluster.send('DELETE', '/apis/policy/v1/namespaces/kube-system/poddisruptionbudgets');
    if (await cluster.get(WEB)) await cluster.edit(WEB, { metadata: { finalizers: null } });
    await cluster.delete(WEB);
  });

  function markDeploymentsReady() {
    const stopped = new AbortController();
    const work: Promise<unknown>[] = [];
    function mark(object: KubeObject): void {
      if (valueAt(object, 'status', 'observedGeneration') === object.metadata.generation) return;
      const replicas = valueAt(object, 'spec', 'replicas');
      const counts = ['replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas'];
      work.push(
        cluster.setStatus(object, Object.fromEntries(counts.map((key) => [key, replicas]))),
      );
    }
    const watch = cluster.direct.watch(DEPLOYMENTS, {
      signal: stopped.signal,
      select: (object) => object,
      onList: (objects) => objects.forEach(mark),
      onChange: mark,
      onDelete: () => undefined,
    });
    return {
      async stop() {
        stopped.abort();
        await Promise.all([watch, ...work]);
      },
    };
  }

  const take = (steps: readonly Step[], script?: Script) => follow(steps, desk, script);
  const write = (file: string, text: string) => writeFileSync(join(desk.folder, file), text);
  async function run(...lines: string[]): Promise<void> {
    await take(lines.map((line) => ({ place: 'set-up', line, exitCode: 0, output: '' })));
  }

  return {
    cluster,
    take,
    write,
    run,
    read: (file: string) => readFileSync(join(desk.folder, file), 'utf8'),
    follow: (page: string, script?: Script) => take(stepsOf(page), script),

    async install(text: string): Promise<void> {
      write('cluster.yaml', text);
      await run('netloom apply -f cluster.yaml --wait');
    },

    /** Makes the probe's packets to and from a node fail. With no name, they pass again. */
    cutOff(name?: string): void {
      const range = `10.32.${NODES.indexOf(name ?? '')}.`;
      probes.behaviour.result = (from, step) =>
        step.startsWith('reach') &&
        / 10\.32\./.test(step) &&
        (from === name) !== step.includes(range)
          ? 'timeout'
          : undefined;
    },

    /** Gives each Node a server, as one that no controller has initialised, and writes `cloud.conf`. */
    async addCloud() {
      const cloud = await startCloud();
      const stopped = new AbortController();
      let controller: Promise<void> | undefined;
      onTestFinished(() => cloud.stop());
      others.push({ stop: async () => (stopped.abort(), controller) });

      const taints = [
        { key: 'node.cloudprovider.kubernetes.io/uninitialized', effect: 'NoSchedule' },
      ];
      const servers = NODES.map((name) => cloud.addServer(name));
      for (const name of NODES) {
        await cluster.edit(node(name), { spec: { taints } });
        await cluster.setStatus(node(name), { addresses: null });
      }
      const [group] = cloud.portsOf(servers[0]!.id)[0]!.security_groups;
      for (const from of [{ remote_group_id: group }, { remote_ip_prefix: PODS }]) {
        const rule = { security_group_id: group, direction: 'ingress', ...from };
        await create(cloud, 'security_group_rule', rule);
      }
      const text = cloud.cloudConf({ LoadBalancer: { 'manage-security-groups': 'true' } });
      write('cloud.conf', text);

      return {
        /** In place of the add-on's pod. */
        startController(): void {
          controller ??= runController(cluster.direct, {
            cloud: openstack,
            config: [{ name: 'cloud.conf', bytes: Buffer.from(text) }],
            env: {},
            clusterName: 'east',
            clusterCIDRs: [PODS],
            signal: stopped.signal,
          });
        },
      };
    },
  };
}

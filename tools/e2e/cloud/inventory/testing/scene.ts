// A real API server beside either cloud, with the provider as a library in the controller's place.
import { randomUUID } from 'node:crypto';
import { useCluster } from '@netloom/cloud-controller/testing';
import { openstack } from '@netloom/cloud-openstack';
import type { BalancedService, BalancerNode, NodeName, ProviderId } from '@netloom/core';
import type { ConfSections, Server, TestCloud } from '@netloom/openstack-sim';
import { beforeEach, onTestFinished } from 'vitest';
import { cli, scratchFolder } from '../../../testing/cli.js';

export const PREFIX = 'loadbalancer.openstack.org/';
const SERVICES = { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true };
const NAMESPACES = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false };
export const serviceAt = (name: string) => ({ resource: SERVICES, namespace: 'default', name });

export function nodeOf({
  name,
  id,
  addresses,
}: Pick<Server, 'name' | 'id' | 'addresses'>): BalancerNode {
  const { addr } = addresses.cluster!.find(({ version }) => version === 4)!;
  const providerId = `openstack:///${id}` as ProviderId;
  return {
    name: name as NodeName,
    providerId,
    addresses: [{ type: 'InternalIP', address: addr }],
    labels: {},
  };
}

export function useScene(cloudOf: () => TestCloud, plugin = openstack) {
  const world = useCluster();
  const scratch = scratchFolder();
  const confOf = (changes: ConfSections = {}) =>
    cloudOf().cloudConf({
      ...changes,
      LoadBalancer: { 'manage-security-groups': 'true', ...changes.LoadBalancer },
    });
  const configOf = (changes?: ConfSections) => [
    { name: 'cloud.conf', bytes: Buffer.from(confOf(changes)) },
  ];

  async function vanish(name: string) {
    await world.kube.patch(serviceAt(name), { metadata: { finalizers: null } }).catch(() => {});
    await world.kube.delete(serviceAt(name));
  }
  beforeEach(async () => {
    for (const { metadata } of await world.kube.list(SERVICES))
      if (metadata.name !== 'kubernetes') await vanish(metadata.name);
  });

  const scene = {
    world,
    scratch,
    configOf,
    vanish,
    clusterUid: async () =>
      (await world.kube.get({ resource: NAMESPACES, name: 'kube-system' }))!.metadata.uid!,

    createService: (name: string, port = 80, annotations = {}, spec = {}) =>
      world.kube.create(serviceAt(name), {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name, annotations },
        spec: { type: 'LoadBalancer', ports: [{ port }], ...spec },
      }),

    /** Gives a Service its load balancer. With `clusterUid`, it is another cluster's, and is not in the API server. */
    async serve(
      name: string,
      node: BalancerNode,
      { port = 80, annotations = {}, clusterUid = '', conf = {} } = {},
    ) {
      const made = clusterUid ? undefined : await scene.createService(name, port, annotations);
      const { ports } = (made?.spec ?? {
        ports: [{ protocol: 'TCP', port, nodePort: 30_000 + port }],
      }) as BalancedService;
      const service: BalancedService = {
        cluster: { name: 'prod', uid: clusterUid || (await scene.clusterUid()) },
        uid: made?.metadata.uid ?? randomUUID(),
        namespace: 'default',
        name,
        annotations,
        ports,
        ipFamilies: [4],
        sourceRanges: [],
        clientIPAffinity: false,
        ingress: [],
      };
      const provider = await plugin.connect({ config: configOf(conf), env: {} });
      onTestFinished(() => provider.close());
      const result = await provider.loadBalancers!.ensure(service, [node]);
      if (made) {
        await world.kube.patch(serviceAt(name), { metadata: { annotations: result.annotations } });
        await world.kube.patch(
          { ...serviceAt(name), subresource: 'status' },
          { status: { loadBalancer: { ingress: result.ingress } } },
        );
      }
      return {
        id: result.annotations[`${PREFIX}load-balancer-id`]!,
        address: result.ingress[0]!.ip!,
        remove: () => provider.loadBalancers!.remove(service),
      };
    },

    async run(
      words: string[],
      {
        kubeconfig = world.plane.kubeconfig,
        conf = {},
        ...options
      }: Parameters<typeof cli>[1] & { kubeconfig?: string; conf?: ConfSections } = {},
    ) {
      const file = scratch.write(`${randomUUID()}.conf`, confOf(conf));
      return cli(['cloud', ...words, '--cloud-config', file, '--kubeconfig', kubeconfig], options);
    },
    json: async (words: string[], options?: { kubeconfig?: string; conf?: ConfSections }) =>
      JSON.parse((await scene.run([...words, '-o', 'json'], options)).stdout),
  };
  return scene;
}

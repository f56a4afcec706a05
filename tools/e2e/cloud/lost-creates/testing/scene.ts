// One Service, a real API server and a simulated cloud that can carry a create out late.
import type { ControllerOptions } from '@netloom/cloud-controller';
import { eventually, useCluster } from '@netloom/cloud-controller/testing';
import { hurriedOpenstack, simulated } from '@netloom/cloud-openstack/testing';
import { valueAt } from '@netloom/core';
import {
  gatewayError,
  type CloudOptions,
  type ConfSections,
  type Fault,
} from '@netloom/openstack-sim';
import { onTestFinished } from 'vitest';

export const INTENTS = 'netloom.dev/pending-creates';
export const DELETIONS = 'netloom.dev/deleted-services';
export const ID = 'loadbalancer.openstack.org/load-balancer-id';
export const SERVICE = {
  resource: { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true },
  namespace: 'default',
  name: 'web',
};
/** No test outlasts the first, and each outlasts the second. */
export const [LONG, SHORT] = [3_600_000, 150];

type Cluster = ReturnType<typeof useCluster>;
type StartOptions = Partial<ControllerOptions> & { kubeconfig?: string };

export async function startScene(
  world: Cluster,
  conf: ConfSections = {},
  options: CloudOptions = {},
) {
  const { kube } = world;
  const { cloud, nodeOf, writes } = await simulated({
    now: Date.now,
    octaviaDelayMs: 1,
    ...options,
  });
  const { name, providerId, addresses } = nodeOf(cloud.addServer('a'));
  await world.addNode(name, { initialised: true, providerID: providerId, addresses });
  const text = cloud.cloudConf(conf);
  const config = [{ name: 'cloud.conf', bytes: Buffer.from(text) }];
  const read = () => kube.get(SERVICE);
  async function forceDelete() {
    await kube.delete(SERVICE);
    if (await read()) await kube.patch(SERVICE, { metadata: { finalizers: null } });
  }
  onTestFinished(forceDelete);

  const { loadBalancers, floatingIps, securityGroups, securityGroupRules, ports } = cloud.store;
  const tables = [loadBalancers, floatingIps, securityGroups, securityGroupRules, ports];
  const ids = () => tables.flatMap((table) => table.all().map(({ id }) => id));
  const before = ids();
  const posts = (path: string) =>
    writes().filter(({ method, target }) => method === 'POST' && target.endsWith(path)).length;

  return {
    cloud,
    writes,
    posts,
    read,
    forceDelete,
    /** The IDs of all that the cloud has gained. */
    made: () => ids().filter((id) => !before.includes(id)),
    start: (lostCreateWaitMs: number, { timing, ...options }: StartOptions = {}) =>
      world.start({
        ...{ cloud: hurriedOpenstack, config, env: {}, loops: ['service'], ...options },
        timing: { lostCreateWaitMs, sweepMs: 50, ...timing },
      }),
    add: (spec: object = {}, annotations: object = {}) =>
      kube.create(SERVICE, {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: SERVICE.name, annotations: { ...annotations } },
        spec: { type: 'LoadBalancer', ports: [{ name: 'http', port: 80 }], ...spec },
      }),
    annotation: async (key: string) => (await read())?.metadata.annotations?.[key],
    served: () =>
      eventually(async () =>
        valueAt(await read(), 'status', 'loadBalancer', 'ingress'),
      ).toHaveLength(1),
    gone: () => eventually(read).toBeUndefined(),
    /** A load balancer then brings its own port, so nothing stops one that comes after the wait. */
    forbidPorts() {
      const body = { NeutronError: { type: 'PolicyNotAuthorized', message: 'No.' } };
      cloud.inject({
        method: 'POST',
        path: '/ports',
        reply: { status: 403, body },
        times: Infinity,
      });
    },
    /** Resolves once such a create has been sent, with the function that has the cloud carry it out. */
    delay: (path: string, reply: Fault['reply'] = gatewayError(504)) =>
      new Promise<() => { status: number }>((late) =>
        cloud.inject({ method: 'POST', path: new RegExp(`${path}$`), reply, late }),
      ),
    /** Resolves once the controller has made this many more such reads. */
    async looked(path: string | RegExp = /loadbalancers\?.*tags=/, times = 3) {
      const count = () => cloud.requests().filter(({ target }) => target.match(path)).length;
      const enough = count() + times;
      await eventually(count).toBeGreaterThanOrEqual(enough);
    },
  };
}

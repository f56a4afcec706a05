import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { borrowControlPlane, type BorrowedPlane } from '@netloom/control-plane/testing';
import type { Channel } from '@netloom/core';
import { connect, type Kube } from '@netloom/kube';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import type { ApplyOptions } from '../apply/apply.js';
import { applyPlan, planAddons } from '../index.js';
import type { PlanOptions } from '../plan/planners.js';
import { connectTo, startProxy } from './proxy.js';

// Tests read and write live objects freely.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Live = any;
type Named = { apiVersion: string; kind: string; metadata: { name: string; namespace?: string } };

const COLLECTIONS = [
  ...['configmaps', 'secrets', 'serviceaccounts', 'services', 'pods'].map(
    (plural) => `/api/v1/namespaces/kube-system/${plural}`,
  ),
  ...['daemonsets', 'deployments', 'controllerrevisions'].map(
    (plural) => `/apis/apps/v1/namespaces/kube-system/${plural}`,
  ),
  ...['roles', 'rolebindings'].map(
    (plural) => `/apis/rbac.authorization.k8s.io/v1/namespaces/kube-system/${plural}`,
  ),
  ...['clusterroles', 'clusterrolebindings'].map(
    (plural) => `/apis/rbac.authorization.k8s.io/v1/${plural}`,
  ),
  '/api/v1/nodes',
];
/** The same as keys of etcd, with what the server keeps for Services, and what the engine records. */
const EMPTIED = [
  ...[
    ...['configmaps', 'secrets', 'serviceaccounts', 'services/specs', 'pods', 'daemonsets'],
    ...['deployments', 'controllerrevisions', 'roles', 'rolebindings'],
  ].map((plural) => `${plural}/kube-system/`),
  ...['clusterroles/', 'clusterrolebindings/', 'minions/', 'ipaddresses/', 'ranges/'],
  ...['namespaces/kube-system', 'leases/kube-system/netloom'],
];
const NOT_THE_SERVERS = 'labelSelector=kubernetes.io/bootstrapping!=rbac-defaults';
const SERVER_MADE =
  /^(extension-apiserver-authentication|kube-apiserver-legacy-service-account-token-tracking)$/;
const KUBE_SYSTEM = '/api/v1/namespaces/kube-system';
const LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/netloom';

function pathOf({ apiVersion, kind, metadata: { name, namespace } }: Named) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return `${root}${namespace ? `/namespaces/${namespace}` : ''}/${kind.toLowerCase().replace(/s$/, 'se')}s/${name}`;
}

/**
 * A real API server for one test file, emptied before each test. `kube` reaches it through `proxy`,
 * and `direct` without, for half the CPU. The helpers that stand for other tools have their own door, and share no code with it.
 */
export function useCluster(options?: Parameters<typeof borrowControlPlane>[0]) {
  let door: ReturnType<typeof connectTo>;
  let recordings = 0;

  async function send(
    method: string,
    path: string,
    body?: object,
    type = 'application/json',
  ): Promise<Live> {
    const response = await door.send(method, path, { 'content-type': type }, JSON.stringify(body));
    const result = await json(response);
    if (response.statusCode! < 300) return result;
    if (response.statusCode === 404 && (method === 'GET' || method === 'DELETE')) return undefined;
    throw new Error(`${method} ${path}: ${(result as Live).message}`);
  }

  const client = (): Kube => (cluster.needsProxy() ? cluster.kube : cluster.direct);

  const cluster = {
    plane: undefined as unknown as BorrowedPlane,
    proxy: undefined as unknown as Awaited<ReturnType<typeof startProxy>>,
    kube: undefined as unknown as Kube,
    direct: undefined as unknown as Kube,
    /** Whether a run that starts now must go through the proxy, to be spoiled or recorded. */
    needsProxy: () => recordings > 0 || cluster.proxy.fault !== undefined,
    send,

    /** Writes a kubeconfig that goes through the proxy, and returns its path. */
    async kubeconfig(name = 'proxied', user = {}) {
      const path = join(cluster.plane.directory, `${name}.json`);
      const config = {
        'current-context': name,
        contexts: [{ name, context: { cluster: name, user: name } }],
        clusters: [{ name, cluster: { server: cluster.proxy.url } }],
        users: [{ name, user }],
      };
      await writeFile(path, JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }));
      return path;
    },

    plan: (channel: Channel, options?: PlanOptions) => planAddons(client(), channel, options),
    async apply(channel: Channel, options: PlanOptions & ApplyOptions = {}) {
      const plan = await planAddons(client(), channel, options);
      await applyPlan(client(), plan, options);
      return plan;
    },
    async requestsOf(action: () => Promise<unknown>) {
      const start = cluster.proxy.requests.length;
      recordings++;
      await action().finally(() => recordings--);
      return cluster.proxy.requests.slice(start);
    },
    /** The requests that would change the cluster, among those that `action` makes. */
    writesOf: async (action: () => Promise<unknown>) =>
      (await cluster.requestsOf(action)).filter(({ writes }) => writes),

    get: (object: Named) => send('GET', pathOf(object)),
    delete: (object: Named) => send('DELETE', pathOf(object)),
    create: (object: Named, manager = 'someone') =>
      send('POST', `${pathOf(object).replace(/\/[^/]+$/, '')}?fieldManager=${manager}`, object),
    applyAs: (manager: string, object: Named) =>
      send(
        'PATCH',
        `${pathOf(object)}?fieldManager=${manager}&force=true`,
        object,
        'application/apply-patch+yaml',
      ),
    edit: (object: Named, patch: object, manager = 'someone') =>
      send(
        'PATCH',
        `${pathOf(object)}?fieldManager=${manager}`,
        patch,
        'application/strategic-merge-patch+json',
      ),
    /** Stands in for the controllers, which do not run here. */
    async setStatus(object: Named, status: object) {
      const { metadata } = await cluster.get(object);
      const seen = object.kind === 'Pod' ? {} : { observedGeneration: metadata.generation };
      return send(
        'PATCH',
        `${pathOf(object)}/status`,
        { status: { ...seen, ...status } },
        'application/merge-patch+json',
      );
    },

    annotations: async (): Promise<Record<string, string>> =>
      (await send('GET', KUBE_SYSTEM)).metadata.annotations ?? {},
    annotate: (addon: string, value: object | string) =>
      send(
        'PATCH',
        `${KUBE_SYSTEM}?fieldManager=channels`,
        {
          metadata: {
            annotations: {
              [`addons.k8s.io/${addon}`]: typeof value === 'string' ? value : JSON.stringify(value),
            },
          },
        },
        'application/merge-patch+json',
      ),
    records: async (): Promise<Live[]> =>
      (await send('GET', `${KUBE_SYSTEM}/secrets?labelSelector=netloom.dev/record`)).items,
    /** Stands in for the 30 seconds after which a dead holder's lease is free. */
    expireLease: () => send('DELETE', LEASE),

    /** Every object that tests make, by path. */
    async contents(): Promise<Record<string, Live>> {
      const lists = await Promise.all(
        COLLECTIONS.map((path) => send('GET', `${path}?${NOT_THE_SERVERS}`)),
      );
      const entries = lists.flatMap(({ items }, index) =>
        items
          .filter(({ metadata }: Named) => !SERVER_MADE.test(metadata.name))
          .map((item: Named) => [`${COLLECTIONS[index]}/${item.metadata.name}`, item]),
      );
      return Object.fromEntries([...entries, [KUBE_SYSTEM, await send('GET', KUBE_SYSTEM)]]);
    },
    async reset() {
      cluster.proxy.fault = undefined;
      await cluster.plane.restore(EMPTIED);
    },
  };

  beforeAll(async () => {
    cluster.plane = await borrowControlPlane(options);
    door = connectTo(cluster.plane);
    cluster.proxy = await startProxy(cluster.plane);
    const settings = { env: {}, retry: { baseDelayMs: 5 } };
    cluster.kube = await connect({ ...settings, kubeconfig: await cluster.kubeconfig() });
    cluster.direct = await connect({ ...settings, kubeconfig: cluster.plane.kubeconfig });
  });
  beforeEach(() => cluster.reset());
  afterAll(async () => {
    cluster.kube?.close();
    cluster.direct?.close();
    door?.close();
    cluster.proxy?.close();
    await cluster.plane?.stop();
  });
  return cluster;
}

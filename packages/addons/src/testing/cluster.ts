import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startControlPlane, type ControlPlane } from '@netloom/control-plane';
import type { Channel } from '@netloom/core';
import { connect, type Kube } from '@netloom/kube';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import type { ApplyOptions } from '../apply/apply.js';
import { applyPlan, planAddons } from '../index.js';
import type { PlanOptions } from '../plan/planners.js';
import { startProxy } from './proxy.js';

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
 * A real API server for one test file, emptied before each test. The engine reaches it through
 * `proxy`. The helpers that stand for other tools have their own door, and share no code with it.
 */
export function useCluster(options?: Parameters<typeof startControlPlane>[0]) {
  let door: Awaited<ReturnType<typeof startProxy>>;

  async function send(
    method: string,
    path: string,
    body?: object,
    type = 'application/json',
  ): Promise<Live> {
    const response = await fetch(door.url + path, {
      method,
      body: JSON.stringify(body),
      headers: { 'content-type': type },
    });
    const result = await response.json();
    if (response.ok) return result;
    if (response.status === 404 && (method === 'GET' || method === 'DELETE')) return undefined;
    throw new Error(`${method} ${path}: ${(result as Live).message}`);
  }

  const cluster = {
    plane: undefined as unknown as ControlPlane,
    proxy: undefined as unknown as typeof door,
    kube: undefined as unknown as Kube,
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

    plan: (channel: Channel, options?: PlanOptions) => planAddons(cluster.kube, channel, options),
    async apply(channel: Channel, options: PlanOptions & ApplyOptions = {}) {
      const plan = await planAddons(cluster.kube, channel, options);
      await applyPlan(cluster.kube, plan, options);
      return plan;
    },
    /** The requests that would change the cluster, among those that `action` makes. */
    async writesOf(action: () => Promise<unknown>) {
      const start = cluster.proxy.requests.length;
      await action();
      return cluster.proxy.requests.slice(start).filter(({ writes }) => writes);
    },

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
      cluster.proxy.fault = () => undefined;
      const paths = Object.keys(await cluster.contents()).filter((path) => path !== KUBE_SYSTEM);
      await Promise.all([
        ...[...paths, LEASE].map((path) => send('DELETE', `${path}?gracePeriodSeconds=0`)),
        send(
          'PATCH',
          KUBE_SYSTEM,
          { metadata: { annotations: null } },
          'application/merge-patch+json',
        ),
      ]);
    },
  };

  beforeAll(async () => {
    cluster.plane = await startControlPlane(options);
    [door, cluster.proxy] = await Promise.all([
      startProxy(cluster.plane),
      startProxy(cluster.plane),
    ]);
    cluster.kube = await connect({
      kubeconfig: await cluster.kubeconfig(),
      env: {},
      retry: { baseDelayMs: 5 },
    });
  });
  beforeEach(() => cluster.reset());
  afterAll(async () => {
    cluster.kube?.close();
    door?.close();
    cluster.proxy?.close();
    await cluster.plane?.stop();
  });
  return cluster;
}

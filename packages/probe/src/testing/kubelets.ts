import { valueAt, type KubeObject } from '@netloom/core';
import { isKubeError, type Kube } from '@netloom/kube';
import { NAMESPACES, NODES, PODS, SERVICES } from '../cluster/resources.js';
import { MAIN_CONTAINER, PROBE_LABEL } from '../pods/objects.js';

export interface Behaviour {
  /** A pod's whole status, in place of a healthy one. With `null`, the kubelet says nothing. */
  status?(pod: { name: string; namespace: string; node: string }): object | null | undefined;
  /** What a client reports of a step, such as `timeout`. Defaults to `ok`. */
  result?(node: string, step: string): string | undefined;
}

/**
 * Stands in for the kubelets and the namespace controller, on an API server that has neither. No
 * script runs, so it serves for faults and scale. The lab has the real ones.
 */
export function simulateKubelets(kube: Kube) {
  const stopped = new AbortController();
  const seen = new Set<string | undefined>();
  const ranges = new Map<string, string>();
  const work = new Set<Promise<unknown>>();
  const errors: unknown[] = [];
  let addresses = 0;

  function statusOf({ metadata: { name, namespace = '' }, spec }: KubeObject): object | null {
    const node = String(valueAt(spec, 'nodeName'));
    const own = kubelets.behaviour.status?.({ name, namespace, node });
    if (own !== undefined) return own;
    const ip = `${ranges.get(node)}.${(addresses++ % 250) + 2}`;
    const steps = (valueAt(spec, 'containers', MAIN_CONTAINER, 'command') as string[]).slice(6);
    const lines = steps.map(
      (step, at) => `${at} ${kubelets.behaviour.result?.(node, step) ?? 'ok'}\n`,
    );
    const state = name.startsWith('server')
      ? { running: {} }
      : { terminated: { exitCode: 0, message: lines.join('') } };
    const phase = name.startsWith('server') ? 'Running' : 'Succeeded';
    return {
      phase,
      podIP: ip,
      podIPs: [{ ip }],
      containerStatuses: [{ name: MAIN_CONTAINER, state }],
    };
  }

  async function startPod(pod: KubeObject): Promise<void> {
    const { name, namespace } = pod.metadata;
    const status = statusOf(pod);
    if (status)
      await kube.patch({ resource: PODS, namespace, name, subresource: 'status' }, { status });
  }

  async function finalize(object: KubeObject): Promise<void> {
    const namespace = object.metadata.name;
    for (const resource of [PODS, SERVICES]) {
      const found = await kube.list(resource, { namespace, metadataOnly: true });
      await Promise.all(
        found.map(({ metadata: { name } }) => kube.delete({ resource, namespace, name })),
      );
    }
    const address = { resource: NAMESPACES, name: namespace, subresource: 'finalize' };
    const metadata = { ...object.metadata, resourceVersion: undefined };
    await kube.replace(address, { ...object, metadata, spec: { finalizers: [] } });
  }

  function onChange(object: KubeObject): void {
    const isPod = object.kind === 'Pod';
    if (seen.has(object.metadata.uid) || !(isPod || object.metadata.deletionTimestamp)) return;
    seen.add(object.metadata.uid);
    const job = (isPod ? startPod(object) : finalize(object))
      .catch((error: unknown) => isKubeError(error, 404) || errors.push(error))
      .finally(() => work.delete(job));
    work.add(job);
  }

  const watches = [PODS, NAMESPACES].map((resource) =>
    kube.watch(resource, {
      signal: stopped.signal,
      labelSelector: PROBE_LABEL,
      select: (object) => object,
      onList: (objects) => objects.forEach(onChange),
      onChange,
      onDelete: () => undefined,
    }),
  );

  const kubelets = {
    behaviour: {} as Behaviour,
    /** The Nth has the address `10.250.N` and the pod range `10.N.0/24`, where N takes two bytes. `range` replaces the `10.N`. */
    async addNode(name: string, { ready = true, labels = {}, range = '' } = {}): Promise<void> {
      const number = `${Math.floor(ranges.size / 200)}.${(ranges.size % 200) + 1}`;
      ranges.set(name, range || `10.${number}`);
      const status = {
        addresses: [{ type: 'InternalIP', address: `10.250.${number}` }],
        conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      };
      const spec = { podCIDRs: [`${ranges.get(name)}.0/24`] };
      const node = { apiVersion: 'v1', kind: 'Node', metadata: { name, labels }, spec, status };
      await kube.create({ resource: NODES, name }, node);
    },
    async stop(): Promise<void> {
      stopped.abort();
      await Promise.all([...watches, ...work]);
      if (errors.length > 0) throw errors[0];
    },
  };
  return kubelets;
}

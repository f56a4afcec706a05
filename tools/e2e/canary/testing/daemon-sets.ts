import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { useCluster } from '@netloom/addons/testing';

type Cluster = ReturnType<typeof useCluster>;

const APPS = '/apis/apps/v1/namespaces/kube-system';
const WATCHED = [
  { apiVersion: 'apps/v1', plural: 'daemonsets', kind: 'DaemonSet', namespaced: true },
  { apiVersion: 'v1', plural: 'pods', kind: 'Pod', namespaced: true },
];
const PODS = '/api/v1/namespaces/kube-system/pods';

/**
 * Stands in for the DaemonSet controller and the kubelets, for the faults that the lab is too slow
 * for. A pod is Ready at once, unless its image is `app:crashing`.
 */
export function simulateDaemonSets(cluster: Cluster, names: readonly string[]) {
  const nodes = new Set(names);
  const { send } = cluster;
  /** Each pod that was made, as "NODE IMAGE". */
  const started: string[] = [];
  const images = new Map<string, string>();
  let made = 0;
  let isStale = true;
  const stopped = new AbortController();

  async function reconcile({ metadata, spec }: Awaited<ReturnType<typeof send>>): Promise<void> {
    const hash = createHash('sha256')
      .update(JSON.stringify(spec.template))
      .digest('hex')
      .slice(0, 9);
    const owner = {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      name: metadata.name,
      uid: metadata.uid,
    };
    const own = {
      namespace: 'kube-system',
      labels: { ...spec.template.metadata.labels, 'controller-revision-hash': hash },
      ownerReferences: [{ ...owner, controller: true }],
    };
    const revision = {
      apiVersion: 'apps/v1',
      kind: 'ControllerRevision',
      metadata: { ...own, name: hash },
    };
    await cluster.applyAs('controller', {
      ...revision,
      data: {},
      revision: metadata.generation,
    } as typeof revision);

    const selector = Object.entries(spec.selector.matchLabels).map((pair) => pair.join('='));
    const { items } = await send('GET', `${PODS}?labelSelector=${selector}`);
    const { image } = spec.template.spec.containers[0];
    let [updated, available] = [0, 0];
    for (const nodeName of nodes) {
      const old = items.find(
        (pod: { spec: { nodeName: string } }) => pod.spec.nodeName === nodeName,
      );
      const isCurrent = old?.metadata.labels['controller-revision-hash'] === hash;
      updated += Number(isCurrent);
      available += Number(old && images.get(nodeName) !== 'app:crashing');
      if (old && (isCurrent || spec.updateStrategy.type === 'OnDelete')) continue;
      if (old) await send('DELETE', `${PODS}/${old.metadata.name}`);
      const pod = {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { ...own, name: `${metadata.name}-${++made}` },
        spec: { ...spec.template.spec, nodeName, terminationGracePeriodSeconds: 0 },
      };
      started.push(`${nodeName} ${image}`);
      images.set(nodeName, image);
      await cluster.create(pod);
      const status = image === 'app:crashing' ? 'False' : 'True';
      await cluster.setStatus(pod, { conditions: [{ type: 'Ready', status }] });
    }
    const status = {
      observedGeneration: metadata.generation,
      desiredNumberScheduled: nodes.size,
      currentNumberScheduled: nodes.size,
      updatedNumberScheduled: updated,
      numberReady: available || 0,
      numberAvailable: available || 0,
    };
    await send(
      'PATCH',
      `${APPS}/daemonsets/${metadata.name}/status`,
      { status },
      'application/merge-patch+json',
    );
  }

  async function reconcileAll(): Promise<void> {
    isStale = false;
    for (const daemonSet of (await send('GET', `${APPS}/daemonsets`)).items) {
      await reconcile(daemonSet).catch(async (error: unknown) => {
        // A test may delete it in the middle of a pass.
        if (await send('GET', `${APPS}/daemonsets/${daemonSet.metadata.name}`)) throw error;
      });
    }
  }

  const onChange = () => void (isStale = true);
  const watches = WATCHED.map((resource) =>
    cluster.direct.watch(resource, {
      ...{ namespace: 'kube-system', signal: stopped.signal, select: () => true },
      ...{ onList: onChange, onChange, onDelete: onChange },
    }),
  );
  const running = (async () => {
    for (; !stopped.signal.aborted; await sleep(40)) if (isStale) await reconcileAll();
  })();
  return {
    nodes,
    started,
    images,
    async stop(): Promise<void> {
      stopped.abort();
      await Promise.all([running, ...watches]);
    },
  };
}

import { cidrContains, valueAt, type CloudProvider, type InventoryItem } from '@netloom/core';
import type { Kube, Resource } from '@netloom/kube';
import { NODES, toNode } from '../nodes/node.js';
import { keyOf } from '../runtime/index.js';
import { clusterUidOf } from '../services/context.js';
import { ifForbidden, inventoryOf, readControllerFlag, readUsage } from './cluster.js';

const VOLUMES: Resource = {
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  plural: 'persistentvolumes',
  namespaced: false,
};

export interface CloudResource extends Pick<
  InventoryItem,
  'kind' | 'id' | 'detail' | 'state' | 'createdAt'
> {
  /** From its mark, or from the object that uses it. Absent if nothing shows whose it is. */
  readonly clusterUid?: string;
  /** For a volume, whose mark has no UID. */
  readonly clusterName?: string;
  readonly owner?: {
    readonly kind: 'Service' | 'Node' | 'PersistentVolume';
    readonly namespace?: string;
    readonly name: string;
    readonly uid?: string;
  };
  /** Its Service or Node is gone. Only ever true for the cluster that was asked. */
  readonly orphan: boolean;
}

export interface ListOptions {
  /** Without it, nothing is called an orphan. */
  readonly kube?: Kube;
  /** The pod ranges, by which a stray route is known. By default, those of the cluster's controller managers. */
  readonly clusterCIDRs?: readonly string[];
  readonly signal?: AbortSignal;
  readonly onWarning?: (message: string) => void;
}

/** All that bears Netloom's marks in the cloud's project, and the routes and volumes. It only reads. */
export async function listCloudResources(
  cloud: CloudProvider,
  options: ListOptions = {},
): Promise<{ readonly clusterUid?: string; readonly resources: readonly CloudResource[] }> {
  const { kube, signal, onWarning } = options;
  const inventory = inventoryOf(cloud);
  const optional = async <T>(what: string, read: Promise<T>): Promise<T | undefined> =>
    (await read.catch(ifForbidden)) ??
    void onWarning?.(
      `This account may not list ${what}, so they are not matched with the cloud's resources.`,
    );
  const [clusterUid, volumes = []] = kube
    ? await Promise.all([
        clusterUidOf(kube, signal),
        optional('PersistentVolumes', kube.list(VOLUMES, { signal })),
      ])
    : [];
  const claims = new Map(
    volumes.map(({ metadata, spec }) => [
      String(valueAt(spec, 'csi', 'volumeHandle') ?? valueAt(spec, 'cinder', 'volumeID')),
      metadata.name,
    ]),
  );
  const items = await inventory.list({ volumeIds: [...claims.keys()] }, { signal, onWarning });
  // After the cloud, or a Service that was made in between would seem to be gone.
  const [usage, nodes, flag] = kube
    ? await Promise.all([
        optional('Services', readUsage(kube, signal)),
        optional('Nodes', kube.list(NODES, { signal })),
        options.clusterCIDRs ? undefined : readControllerFlag(kube, 'cluster-cidr', signal),
      ])
    : [];
  const { clusterCIDRs = flag?.split(',') } = options;
  const nodeRanges = nodes
    ?.map(toNode)
    .flatMap(({ name, podCIDRs }) => podCIDRs.map((cidr) => [cidr, name] as const));
  const nodeOf = new Map(nodeRanges);
  const [listed, listedTwice] = [new Set<string>(), new Set<string>()];
  for (const { cidr } of items.flatMap(({ podRange }) => podRange ?? []))
    (listed.has(cidr) ? listedTwice : listed).add(cidr);

  const resources = items.flatMap(({ service, podRange, volume, ...item }): CloudResource[] => {
    if (service) {
      const { clusterUid: marked, ...owner } = service;
      const orphan = marked === clusterUid && usage?.services.has(keyOf(service)) === false;
      return [{ ...item, clusterUid: marked, owner: { kind: 'Service', ...owner }, orphan }];
    }
    const name = podRange ? nodeOf.get(podRange.cidr) : claims.get(item.id);
    const kind = podRange ? 'Node' : 'PersistentVolume';
    if (name !== undefined)
      return [{ ...item, ...volume, clusterUid, owner: { kind, name }, orphan: false }];
    if (!podRange) return [{ ...item, ...volume, orphan: false }];
    const isInside = clusterCIDRs?.some(
      (own) => cidrContains(own, podRange.cidr) && !cidrContains(podRange.cidr, own),
    );
    // With no pod range to go by, a range that servers merely allow may be anyone's.
    if (
      isInside === false ||
      (!isInside && item.kind !== 'route' && !listedTwice.has(podRange.cidr))
    )
      return [];
    const orphan = nodes !== undefined && (isInside ?? !podRange.leadsToServer);
    return [{ ...item, ...(orphan && isInside && { clusterUid }), orphan }];
  });
  if (
    nodes &&
    !clusterCIDRs &&
    resources.some(({ kind, owner, orphan }) => kind === 'route' && !owner && !orphan)
  )
    onWarning?.(
      "The cluster's pod range is not known, so a route counts as an orphan only if no server has its next hop.",
    );
  return { clusterUid, resources };
}

// What a cluster says of the resources in its cloud.
import {
  NetloomError,
  valueAt,
  type ClusterUsage,
  type CloudProvider,
  type Inventory,
} from '@netloom/core';
import { isKubeError, type Kube, type Resource } from '@netloom/kube';
import { keyOf } from '../runtime/index.js';
import {
  awaitsCleanup,
  SERVICES,
  toService,
  wantsBalancer,
  type Service,
} from '../services/service.js';

const PODS: Resource = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };

export function inventoryOf({ inventory }: CloudProvider): Inventory {
  if (inventory) return inventory;
  throw new NetloomError(
    'inventory-unavailable',
    "This cloud's plugin cannot list what it has made.",
    {
      hint: "Use the cloud's own tools, or a newer release of the plugin.",
    },
  );
}

/** A Service that still has the finalizer is the controller's to clean up after. */
export async function readUsage(
  kube: Kube,
  signal: AbortSignal | undefined,
): Promise<ClusterUsage> {
  const all = (await kube.list(SERVICES, { signal })).map(toService);
  const ours = all.filter((service) => wantsBalancer(service) || awaitsCleanup(service));
  // Another controller may have taken over what we made.
  const theirs = all.filter(({ desired }) => desired.balancedBy === 'another class');
  return {
    services: new Set(ours.map(keyOf)),
    references: new Set([...ours, ...theirs].flatMap(referencesOf)),
  };
}

function referencesOf({ desired: { annotations, loadBalancerIP }, ingress }: Service): string[] {
  const all = [...Object.values(annotations), loadBalancerIP, ...ingress.map(({ ip }) => ip)];
  return all.flatMap((value) => value?.trim().toLowerCase() || []);
}

/** The value that the cluster's controller managers run with, if their pods show it. */
export async function readControllerFlag(
  kube: Kube,
  name: string,
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  const pods = await kube.list(PODS, { namespace: 'kube-system', signal }).catch(ifForbidden);
  const lines = (pods ?? [])
    .filter(({ metadata }) => /cloud-controller|controller-manager/.test(metadata.name))
    .sort(
      (a, b) =>
        Number(b.metadata.name.includes('cloud')) - Number(a.metadata.name.includes('cloud')),
    )
    .map((pod) =>
      ['command', 'args']
        .flatMap((list) => valueAt(pod, 'spec', 'containers', 0, list) ?? [])
        .join(' '),
    );
  return new RegExp(`--${name}[= ]([\\w.:/,-]+)`).exec(lines.join(' '))?.[1];
}

export function ifForbidden(error: unknown): undefined {
  if (!isKubeError(error, 403)) throw error;
}

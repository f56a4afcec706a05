import { NetloomError, renderProvider, type CniPlugin, type KubeObject } from '@netloom/core';
import type { Discovery } from '@netloom/kube';
import { gather, listResources } from '../checks/guard-inputs.js';
import { createCache } from '../cluster-state/context.js';
import { migrationIn } from '../migration/state.js';
import { distinctBy } from '../model/collections.js';
import { all, type Session } from '../model/session.js';
import type { AnnotatedAddon } from '../model/types.js';
import { addressOf, CRD, keyOf, refOf, SECRET, typeOf } from '../objects/identity.js';
import {
  appsResource,
  CONFIG_MAPS,
  DAEMON_SETS,
  NAMESPACES,
  NODES,
  PODS,
} from '../objects/resources.js';
import { readAnnotations } from '../records/annotation.js';
import type { FoundProvider } from './provider.js';
import { witness, type Witnessed } from './witnesses.js';

export interface Surroundings {
  readonly kubernetesVersion: string;
  readonly discovery: Discovery;
  readonly annotations: readonly AnnotatedAddon[];
  readonly daemonSets: readonly KubeObject[];
  readonly nodes: readonly KubeObject[];
  readonly witnessed: Witnessed;
  readonly forbidden: readonly string[];
}

const INSTALLER_CONFIGS = [
  ['kube-system', 'kubeadm-config'],
  ['kube-system', 'kube-proxy'],
  ['kube-public', 'cluster-info'],
] as const;

/** All that can be read before the provider is known. */
export async function readSurroundings({ kube, signal }: Session): Promise<Surroundings> {
  const [kubernetesVersion, discovery, namespaces, daemonSets] = await Promise.all([
    kube.version({ signal }),
    kube.discover({ signal }),
    kube.list(NAMESPACES, { metadataOnly: true, signal }),
    kube.list(DAEMON_SETS, { signal }),
  ]);
  if (migrationIn(namespaces) !== undefined) {
    throw new NetloomError('import-unsupported', 'A migration to another CNI is under way.', {
      hint: 'Finish it with `netloom migrate`, or go back with `netloom migrate --abort`.',
    });
  }
  const serviceRanges = discovery.preferred('networking.k8s.io', 'ServiceCIDR');
  const { objects, forbidden } = await gather([
    { what: 'list nodes', read: () => kube.list(NODES, { signal }) },
    {
      what: 'list pods in kube-system',
      read: () => kube.list(PODS, { namespace: 'kube-system', signal }),
    },
    {
      what: 'list servicecidrs.networking.k8s.io',
      read: async () => (serviceRanges ? kube.list(serviceRanges, { signal }) : []),
    },
    ...INSTALLER_CONFIGS.map(([namespace, name]) => ({
      what: `get ConfigMap ${namespace}/${name}`,
      read: async () =>
        [(await kube.get({ resource: CONFIG_MAPS, namespace, name }, { signal })) ?? []].flat(),
    })),
  ]);
  const nodes = objects.filter(({ kind }) => kind === 'Node');
  return {
    kubernetesVersion,
    discovery,
    annotations: readAnnotations(namespaces),
    daemonSets,
    nodes,
    witnessed: witness(objects, nodes),
    forbidden,
  };
}

/** Every object that any sample renders. The samples reach every branch, so these are all that options can ask for. */
export function renderSamples(plugin: CniPlugin): KubeObject[] {
  return Object.values({ default: {}, ...plugin.samples }).flatMap((settings) => {
    try {
      return renderProvider(plugin, settings);
    } catch {
      // It names an outside file. The conformance suite reports any other failure.
      return [];
    }
  });
}

/** Those of `wanted` that exist. A Secret is never read, and a CRD holds no setting. */
export async function readLive(
  { kube, signal }: Session,
  discovery: Discovery,
  wanted: readonly KubeObject[],
): Promise<KubeObject[]> {
  const refs = distinctBy(wanted.filter(isImported).map(refOf), keyOf);
  const found = await all(
    refs.map(async (ref) => {
      const resource = discovery.find(ref.apiVersion, ref.kind);
      return resource && kube.get(addressOf(resource, ref), { signal });
    }),
  );
  return found.filter((object) => object !== undefined);
}

/** A Job runs once, and its pod cannot change. */
export function isImported(object: KubeObject): boolean {
  return ![SECRET, CRD, 'batch/Job'].includes(typeOf(object));
}

/** The provider's own resources, and the Deployments beside its agent. */
export async function readNeighbours(
  session: Session,
  discovery: Discovery,
  { agent, definition }: FoundProvider,
): Promise<Record<'resources' | 'deployments', readonly KubeObject[]> & { forbidden: string[] }> {
  if (!agent || !definition) return { resources: [], deployments: [], forbidden: [] };
  const { kube, signal } = session;
  const { namespace } = agent.metadata;
  const [custom, beside] = await Promise.all([
    listResources(createCache(session), discovery, definition),
    gather([
      {
        what: `list deployments in ${namespace}`,
        read: () =>
          kube.list(appsResource('Deployment'), { namespace, metadataOnly: true, signal }),
      },
    ]),
  ]);
  return {
    resources: custom.objects,
    deployments: beside.objects,
    forbidden: [...custom.forbidden, ...beside.forbidden],
  };
}

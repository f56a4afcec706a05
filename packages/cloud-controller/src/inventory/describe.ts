import { NetloomError } from '@netloom/core';
import type {
  BalancerDescription,
  BalancerNode,
  CloudPlugin,
  CloudProvider,
  CloudSettings,
} from '@netloom/core';
import { isLeaseHeld, type Kube } from '@netloom/kube';
import { DEFAULT_CLUSTER_NAME, DEFAULT_LEASE } from '../model/settings.js';
import { NODES, toNode } from '../nodes/node.js';
import { EVENTS, keyOf } from '../runtime/index.js';
import { clusterUidOf } from '../services/context.js';
import { membersAmong } from '../services/members.js';
import { eventTextOf, refusalOf } from '../services/reconcile.js';
import {
  awaitsCleanup,
  SERVICES,
  toBalanced,
  toService,
  wantsBalancer,
  type Service,
} from '../services/service.js';
import { ifForbidden, inventoryOf, readControllerFlag } from './cluster.js';

export interface DescribeOptions extends Pick<
  CloudSettings,
  'config' | 'env' | 'signal' | 'onWarning'
> {
  readonly cloud: Pick<CloudPlugin, 'connect'>;
  readonly namespace: string;
  readonly name: string;
  /** The controller's `--cluster-name`. By default, the one that the load balancer or the controller's pod shows. */
  readonly clusterName?: string;
}

export interface ServiceDescription extends Omit<BalancerDescription, 'clusterName'> {
  readonly service: {
    readonly namespace: string;
    readonly name: string;
    readonly uid: string;
    readonly ports: readonly string[];
    /** Those in its status. None while it is pending. */
    readonly addresses: readonly string[];
  };
  /** The writes that the controller's next pass would make. */
  readonly nextPass: readonly string[];
}

/** A Service's load balancer as it is, and what the controller would do next. It connects in a dry run. */
export async function describeCloudService(
  kube: Kube,
  options: DescribeOptions,
): Promise<ServiceDescription> {
  const { cloud: plugin, namespace, name, clusterName, ...settings } = options;
  const { signal } = settings;
  const [object, nodes, uid, flag] = await Promise.all([
    kube.get({ resource: SERVICES, namespace, name }, { signal }),
    kube.list(NODES, { signal }),
    clusterUidOf(kube, signal),
    clusterName ?? readControllerFlag(kube, 'cluster-name', signal),
  ]);
  if (!object) {
    throw new NetloomError(
      'service-not-found',
      `The cluster has no Service ${namespace}/${name}.`,
      {
        hint: 'If it was deleted, `netloom cloud list --orphans` shows what it has left.',
      },
    );
  }
  const service = toService(object);
  const members = membersAmong(nodes.map(toNode));
  const cloud = await plugin.connect({ ...settings, dryRun: () => undefined });
  try {
    const assumed = { uid, name: flag ?? DEFAULT_CLUSTER_NAME };
    const found = await inventoryOf(cloud).describe?.(toBalanced(service, assumed), members, {
      signal,
    });
    const cluster = { uid, name: clusterName ?? found?.clusterName ?? assumed.name };
    const next = await rehearse(cloud, service, cluster, members, signal);
    const isStuck =
      next.writes.length > 0 ||
      (wantsBalancer(service) ? service.ingress.length === 0 : awaitsCleanup(service));
    const problems = [...next.problems, ...(found?.problems ?? [])];
    return {
      service: {
        namespace,
        name,
        uid: service.uid,
        ports: service.desired.ports.map(
          ({ port, protocol, nodePort }) => `${port}${nodePort ? `:${nodePort}` : ''}/${protocol}`,
        ),
        addresses: service.ingress.flatMap(({ ip, hostname }) => ip ?? hostname ?? []),
      },
      parts: found?.parts ?? [],
      settings: found?.settings ?? [],
      nextPass: next.writes,
      problems: [
        ...problems,
        ...(isStuck ? await askController(kube, service, problems, signal) : []),
      ],
    };
  } finally {
    cloud.close();
  }
}

/** The controller's next pass, as a dry run. */
async function rehearse(
  { loadBalancers }: CloudProvider,
  service: Service,
  cluster: { uid: string; name: string },
  members: readonly BalancerNode[],
  signal: AbortSignal | undefined,
): Promise<{ writes: string[]; problems: string[] }> {
  const [writes, problems]: [string[], string[]] = [[], []];
  const only = (problem: string): ReturnType<typeof rehearse> =>
    Promise.resolve({ writes, problems: [problem] });
  const isWanted = wantsBalancer(service);
  if (service.desired.balancedBy === 'another class')
    return only('It has a loadBalancerClass, so Netloom leaves it to another controller.');
  if (!isWanted && !awaitsCleanup(service))
    return only('It is not of type LoadBalancer, so it gets no load balancer.');
  if (!loadBalancers) return only("The cloud's configuration turns load balancers off.");
  const refusal = isWanted && refusalOf({ service, members });
  if (refusal) return only(refusal.message);
  const call = {
    signal,
    onWrite: ({ what }: { what: string }) => void writes.push(what),
    onWarning: ({ message }: { message: string }) => void problems.push(message),
  };
  const balanced = toBalanced(service, cluster);
  await (
    isWanted ? loadBalancers.ensure(balanced, members, call) : loadBalancers.remove(balanced, call)
  ).catch((error: unknown) => {
    signal?.throwIfAborted();
    problems.unshift(eventTextOf(error));
  });
  return { writes, problems };
}

/** A dry run cannot show what the cloud answers to a write, such as a full quota. The controller's last event can. */
async function askController(
  kube: Kube,
  service: Service,
  known: readonly string[],
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const { namespace, uid } = service;
  const [events = [], held] = await Promise.all([
    kube
      .list(EVENTS, { namespace, fieldSelector: `involvedObject.uid=${uid}`, signal })
      .catch(ifForbidden),
    isLeaseHeld(kube, DEFAULT_LEASE, { signal }).catch(ifForbidden),
  ]);
  const last = events
    .filter(({ reason }) =>
      /^(Ensured|Updated|UnAvailable)LoadBalancer$|LoadBalancerFailed$|^WaitingForCloud$/.test(
        String(reason),
      ),
    )
    .sort((a, b) => String(a.lastTimestamp).localeCompare(String(b.lastTimestamp)))
    .at(-1);
  const isNews =
    last &&
    !/^(Ensured|Updated)/.test(String(last.reason)) &&
    !known.includes(String(last.message));
  const idle = `No controller holds the Lease ${keyOf(DEFAULT_LEASE)}. Unless yours runs with another Lease or none, start it, or read the log of its pod.`;
  return [
    ...(isNews
      ? [`At ${String(last.lastTimestamp)} the controller said: ${String(last.message)}`]
      : []),
    ...(held === false ? [idle] : []),
  ];
}

import {
  NetloomError,
  type BalancedService,
  type BalancerCall,
  type BalancerNode,
  type BalancerResult,
  type LoadBalancers,
} from '@netloom/core';
import type { NodeContext } from '../nodes/context.js';
import { createUpdater, keyOf, NAMESPACES, reportWrite } from '../runtime/index.js';
import { type Cluster, type Identified, type Occurrence, type Update } from '../runtime/index.js';
import { createDeletions, type Deletions, type RecordStore } from './lost-creates/deletions.js';
import { createJournals, type Journals } from './lost-creates/journal.js';
import { SERVICES, toBalanced, toService, type Service } from './service.js';

const REASONS = {
  service: 'the Service is new or has changed',
  members: 'the nodes have changed',
  repair: 'someone has changed it in the cloud',
  start: 'the cloud differed from the Service when the controller started',
  removal: 'the Service no longer needs a load balancer',
  arrival: 'it was made after the Service was deleted',
};

/** Why the cloud is written to. */
export type Reason = keyof typeof REASONS;

/** What a reconcile of one Service works with. */
export interface ServiceContext {
  readonly signal: AbortSignal;
  readonly update: Update<Service>;
  readonly journals: Journals;
  readonly deletions: Deletions;
  /** From the API server, since the cache may not yet hold what the last reconcile wrote. */
  read(key: string): Promise<Service | undefined>;
  record(service: Identified, occurrence: Occurrence): void;
  identity(): Promise<BalancedService['cluster']>;
  ensure(
    service: Service,
    members: readonly BalancerNode[],
    reason: Reason,
    call: Required<Pick<BalancerCall, 'signal' | 'onlyNodesChanged'>>,
  ): Promise<BalancerResult>;
  /** Logs each write that is made for the Service, and raises its events. */
  writesFor(service: Identified, reason: Reason): BalancerCall['onWrite'];
  remove(service: Service): Promise<BalancerResult>;
}

/** A dry run has no `records`, and keeps no record of creates or deletions. */
export function createServiceContext(
  runtime: NodeContext,
  balancers: LoadBalancers,
  records: RecordStore | undefined,
): ServiceContext {
  const { signal, settings, cluster, recorder, timing } = runtime;
  const update = createUpdater(cluster, SERVICES, toService, signal);
  const serverNow = (): number => records?.kube.serverTime().getTime() ?? Date.now();
  const journals = createJournals({ update, serverNow, waitMs: timing.lostCreateWaitMs });
  const record: ServiceContext['record'] = (service, occurrence) =>
    recorder.record(SERVICES, service, occurrence);

  async function read(key: string): Promise<Service | undefined> {
    const [namespace, name = ''] = key.split('/');
    const object = await cluster.get({ resource: SERVICES, namespace, name }, { signal });
    return object && toService(object);
  }

  let uid: string | undefined;
  async function identity(): Promise<BalancedService['cluster']> {
    uid ??= await clusterUidOf(cluster, signal);
    return { name: settings.clusterName, uid };
  }

  const writesFor: ServiceContext['writesFor'] = (service, reason) => (write) => {
    if (runtime.isDryRun) return;
    const event = reportWrite(runtime, write, {
      loop: 'service',
      owner: `Service ${keyOf(service)}`,
      why: REASONS[reason],
      isRepair: reason === 'repair' || reason === 'start',
    });
    if (event) record(service, event);
  };

  const callFor = (service: Service, reason: Reason): BalancerCall => ({
    signal,
    onWrite: writesFor(service, reason),
    intents: records && journals.of(service).intents,
    onWarning: ({ reason, message }) => record(service, { type: 'Warning', reason, message }),
  });

  return {
    signal,
    record,
    update,
    read,
    identity,
    journals,
    writesFor,
    deletions: createDeletions(runtime, records),
    ensure: async (service, members, reason, call) =>
      balancers.ensure(toBalanced(service, await identity()), members, {
        ...callFor(service, reason),
        ...call,
      }),
    remove: async (service) =>
      balancers.remove(toBalanced(service, await identity()), callFor(service, 'removal')),
  };
}

export async function clusterUidOf(
  cluster: Pick<Cluster, 'get'>,
  signal: AbortSignal | undefined,
): Promise<string> {
  const namespace = await cluster.get({ resource: NAMESPACES, name: 'kube-system' }, { signal });
  if (namespace?.metadata.uid) return namespace.metadata.uid;
  throw new NetloomError('cluster-unidentified', 'The Namespace kube-system does not exist.', {
    hint: "Its UID marks this cluster's load balancers. Wait for the API server to create it.",
  });
}

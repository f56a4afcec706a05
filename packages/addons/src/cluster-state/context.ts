import type { KubeObject } from '@netloom/core';
import { once } from '@netloom/io/memo';
import type { Address, Resource } from '@netloom/kube';
import type { Session } from '../model/session.js';
import { keyAt } from '../objects/identity.js';
import { DAEMON_SETS, NODES } from '../objects/resources.js';
import { readClusterState, type ClusterState } from './state.js';

/** What planning reads from: the client, the snapshot and the cache. Take only the part that you need. */
export interface PlanContext {
  readonly session: Session;
  readonly cluster: ClusterState;
  readonly cache: LiveCache;
}

export async function openPlanContext(
  session: Session,
  cache: LiveCache = createCache(session),
  version?: Promise<string>,
): Promise<PlanContext> {
  return { session, cluster: await readClusterState(session, version), cache };
}

/** Starts a cached read a round trip early. Its failure is met by whoever needs it, if anyone does. */
export function readAhead(read: Promise<unknown>): void {
  read.catch(() => undefined);
}

/** Live objects that several parts of one plan need. Each is fetched once, when first asked for. */
export interface LiveCache {
  nodes(): Promise<readonly KubeObject[]>;
  /** Their metadata alone, in all namespaces. */
  daemonSets(): Promise<readonly KubeObject[]>;
  list(resource: Resource): Promise<KubeObject[]>;
  read(address: Address): Promise<KubeObject | undefined>;
}

export function createCache({ kube, signal }: Session): LiveCache {
  const list = onceBy(
    ({ apiVersion, plural }: Resource) => `${apiVersion} ${plural}`,
    (resource) => kube.list(resource, { signal }),
  );
  return {
    nodes: () => list(NODES),
    daemonSets: once(() => kube.list(DAEMON_SETS, { metadataOnly: true, signal })),
    list,
    read: onceBy(
      (address: Address) => `${address.resource.apiVersion} ${keyAt(address)}`,
      (address) => kube.get(address, { signal }),
    ),
  };
}

function onceBy<Of, T>(keyOf: (of: Of) => string, fetch: (of: Of) => T): (of: Of) => T {
  const results = new Map<string, T>();
  return (of) => {
    const key = keyOf(of);
    const result = results.get(key) ?? fetch(of);
    results.set(key, result);
    return result;
  };
}

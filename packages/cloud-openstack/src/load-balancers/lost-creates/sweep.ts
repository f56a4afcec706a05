import type { BalancerCall, MarkedResource } from '@netloom/core/cloud';
import { isRefusal, mapConcurrently, type Client } from '../../client/index.js';
import { floatingIpsOf, groupsOf, portsOf, rulesOf } from '../../network/index.js';
import { inTreeName, parseServiceMark, readAddressMark, serviceMark } from '../model/index.js';
import type { Backend, ServiceIdentity } from '../model/index.js';
import { ADDRESS, BALANCER, GROUP, PORT, RULE } from './intents.js';

interface SweepContext extends BalancerCall {
  readonly client: Client;
  readonly backend: Backend;
  readonly cluster: ServiceIdentity['cluster'];
  /** Only their ports and rules are looked for, and their load balancers where there are no tags. */
  readonly expected: readonly ServiceIdentity[];
}

/** Of two with the same `uniqueKey`, one is too many. */
type Marked = MarkedResource & { readonly uniqueKey?: string };

const LISTS = {
  [BALANCER]: balancers,
  [ADDRESS]: addresses,
  [GROUP]: groups,
  [PORT]: partsOf(PORT, portsOf),
  [RULE]: partsOf(RULE, rulesOf),
};

/** All that bears the cluster's mark. */
export async function listMarked(context: SweepContext): Promise<MarkedResource[]> {
  const lists = await mapConcurrently(Object.entries(LISTS), ([kind, list]) =>
    list(context).catch((error: unknown) => {
      // A 404 is from a Neutron without that extension.
      if (isRefusal(error, 404)) return [];
      if (!isRefusal(error, 403)) throw error;
      const message = `No ${kind} was checked for being a duplicate or a late arrival. ${error.message}`;
      context.onWarning?.({ reason: 'SweepIncomplete', message });
      return [];
    }),
  );
  const seen = new Set<string>();
  return lists.flat().map(({ uniqueKey, ...resource }) => {
    const duplicated = uniqueKey !== undefined && seen.has(uniqueKey);
    if (uniqueKey) seen.add(uniqueKey);
    return { ...resource, duplicated };
  });
}

/** Another cluster's mark may be in a format that this program cannot read. */
function servicesIn(
  texts: readonly string[],
  { cluster }: SweepContext,
): MarkedResource['service'][] {
  return texts
    .filter((text) => text.includes(cluster.uid))
    .flatMap((text) => parseServiceMark(text) ?? [])
    .flatMap(({ clusterUid, ...service }) => (clusterUid === cluster.uid ? [service] : []));
}

async function balancers(context: SweepContext): Promise<Marked[]> {
  const { backend, expected } = context;
  const marked = (id: string, service: MarkedResource['service']): Marked => ({
    kind: BALANCER,
    id,
    service,
    uniqueKey: service.uid,
  });
  if ((await backend.capabilities(undefined, context)).tags) {
    const all = await backend.list({}, context);
    return all.flatMap(({ id, tags }) => servicesIn(tags, context).map((one) => marked(id, one)));
  }
  const named = await mapConcurrently(expected, async (service) =>
    (await backend.list({ name: inTreeName(service) }, context)).map(({ id }) =>
      marked(id, service),
    ),
  );
  return named.flat();
}

async function addresses(context: SweepContext): Promise<Marked[]> {
  const { client, cluster } = context;
  const all = await floatingIpsOf(client).list({ project_id: client.project.id }, context);
  return all.flatMap(({ id, description }) => {
    const { clusterUid, namespace = '', name = '' } = readAddressMark(description ?? '') ?? {};
    return clusterUid === cluster.uid ? [{ kind: ADDRESS, id, service: { namespace, name } }] : [];
  });
}

async function groups(context: SweepContext): Promise<Marked[]> {
  const { client } = context;
  const all = await groupsOf(client).list({ project_id: client.project.id }, context);
  return all.flatMap(({ id, name, description }) =>
    servicesIn([description ?? ''], context).map((service) => ({
      kind: GROUP,
      id,
      service,
      uniqueKey: name,
    })),
  );
}

/** A project has too many of these to list them all. */
function partsOf(kind: string, collection: typeof portsOf | typeof rulesOf) {
  return async (context: SweepContext): Promise<Marked[]> => {
    const found = await mapConcurrently(context.expected, async (service) => {
      const own = await collection(context.client).having(
        'description',
        serviceMark(service),
        context,
      );
      return own.map(({ id }) => ({ kind, id, service }));
    });
    return found.flat();
  };
}

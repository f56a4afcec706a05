// The short pass for when only the nodes have changed. It changes members and the groups of the nodes'
// ports, and leaves to the full pass any Service for which that would not be enough.
import { isNetloomError, type BalancerNode } from '@netloom/core/cloud';
import { onAbort } from '@netloom/io/abort';
import type { Client, ClientCall } from '../../client/index.js';
import { serviceMark } from '../model/index.js';
import type { FoundBalancer, FoundListener, Listener, ListenerOutline } from '../model/index.js';
import type { ReconcileContext } from '../model/index.js';
import { ownershipOf } from '../ownership/ownership.js';
import { nodeGroups } from '../security-groups/desired.js';
import { changePortsTogether } from '../security-groups/together.js';
import { ID_ANNOTATION } from '../spec/annotations.js';
import { desiredBalancer, type LoadBalancerSpec } from '../spec/desired.js';
import { optionsOf } from '../spec/options.js';
import { apply } from './apply.js';
import { gathering } from './gather.js';
import { onBalancer, planUpdate } from './plan.js';
import { resolveSpec } from './resolve-spec.js';

interface Request {
  readonly context: ReconcileContext;
  readonly nodes: readonly BalancerNode[];
}

interface Located {
  readonly context: ReconcileContext;
  readonly balancer: FoundBalancer;
  readonly spec: LoadBalancerSpec;
}

/** The pass resolves to false if the Service needs a full one. */
export function createMemberPass(client: Client): (request: Request) => Promise<boolean> {
  const prepareWithOthers = gathering(client.clock, async (requests: readonly Request[]) => {
    // Nothing more may be written for a Service whose pass is cancelled.
    const cancel = new AbortController();
    const watches = requests.map(({ context }) => onAbort(context.signal, () => cancel.abort()));
    try {
      return await prepare({ client, signal: cancel.signal }, requests);
    } catch (error) {
      // One Service must not fail the others. Each takes a full pass, which reports a fault that lasts.
      if (cancel.signal.aborted || isNetloomError(error)) return [];
      throw error;
    } finally {
      watches.forEach((release) => release());
    }
  });
  return async (request) => {
    const { context } = request;
    const { backend, dryRun, intents, service, signal } = context;
    const isServed = service.ingress.length > 0 && !intents?.unanswered().length;
    if (!backend.outline || dryRun || !isServed) return false;
    const own = (await prepareWithOthers(request)).find((one) => one.context === context);
    signal?.throwIfAborted();
    return !!own && context.locks(own.balancer.id, signal, () => setMembers(own));
  };
}

/** The part that Services share. Resolves with those for which only the members are left to do. */
async function prepare(call: ClientCall, requests: readonly Request[]): Promise<Located[]> {
  const backend = requests[0]?.context.backend;
  if (!backend || !(await backend.capabilities(undefined, call)).tags) return [];
  const anyTag = requests.map(({ context }) => serviceMark(context.service));
  const marked = await backend.list({ anyTag }, call);
  const found = await Promise.all(requests.map((request) => locateAmong(marked, request)));
  const located = found.filter((one) => one !== undefined);

  // The rules in the operator's groups do not depend on the nodes.
  const withGroups = located
    .filter(({ spec }) => spec.options.manageSecurityGroups)
    .map(({ context, spec }) => ({
      context,
      desired: nodeGroups(spec, context.config.loadBalancer.nodeSecurityGroups),
    }))
    .filter(({ desired }) => desired.own);
  const leftOut = await changePortsTogether(call, withGroups);
  return located.filter(({ context }) => !leftOut.includes(context));
}

/** Only the one load balancer with the Service's mark will do, and only if no other Service uses it. */
async function locateAmong(
  marked: readonly FoundBalancer[],
  { context, nodes }: Request,
): Promise<Located | undefined> {
  const { service, config, backend } = context;
  const [balancer, twin] = marked.filter(({ tags }) => tags.includes(serviceMark(service)));
  if (!balancer || twin || balancer.id !== service.annotations[ID_ANNOTATION]) return undefined;
  const { role, others, neighbours, previousUids } = ownershipOf(balancer, service);
  const isAlone = role === 'owner' && others + neighbours.length + previousUids.length === 0;
  if (!isAlone || balancer.state !== 'ready') return undefined;
  // An outline does not show the members' subnets.
  const can = await backend.capabilities(balancer.provider, context);
  if (!can.batchMembers || !can.keepsMemberSubnets) return undefined;
  const spec = await resolveSpec(context, optionsOf(service, config), nodes, balancer);
  return { context, balancer, spec };
}

async function setMembers({ context, balancer, spec }: Located): Promise<boolean> {
  const outline = await context.backend.outline?.(balancer.id, context);
  if (!outline) return false;
  const { listeners } = desiredBalancer(spec);
  const found = outline.map((one) => filledIn(one, listeners));
  const changes = planUpdate(spec, balancer, found, undefined);
  if (changes.some(({ kind }) => kind !== 'set-members')) return false;
  await apply(context, onBalancer(balancer, changes));
  return true;
}

/** Takes the settings that an outline does not show to be right, so that no plan writes them. */
function filledIn(
  { pool, ...listener }: ListenerOutline,
  desired: readonly Listener[],
): FoundListener {
  const wanted = desired.find(
    ({ protocol, port }) => protocol === listener.protocol && port === listener.port,
  )?.pool;
  if (!pool || !wanted) return listener;
  const { id, monitorId } = pool;
  const monitorPort = wanted.members?.[0]?.monitorPort;
  const members = pool.members.map((member) => ({ name: '', monitorPort, ...member }));
  const monitor = monitorId && wanted.monitor ? { ...wanted.monitor, id: monitorId } : undefined;
  return { ...listener, pool: { ...wanted, id, members, monitor } };
}

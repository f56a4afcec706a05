import { balancerError } from '../model/index.js';
import type {
  BalancerChange,
  Capabilities,
  CreateBalancer,
  FoundBalancer,
  PollPolicy,
  Progress,
  ReconcileContext,
} from '../model/index.js';

// A load balancer takes a write at once, and carries it out later.

/** A small change takes a moment and a new amphora minutes. Either is seen within a second, or a tenth of its time. */
export const DEFAULT_POLL_POLICY: PollPolicy = {
  pauseMs: (waitedMs) => Math.max(Math.min(250 + waitedMs, 1000), Math.min(waitedMs / 10, 10_000)),
  timeoutMs: 10 * 60_000,
};

/** No server boots and takes its configuration sooner. Only a first look, for a quick failure, comes before. */
const LEAST_BOOT_MS = 8000;

/** Waits until the load balancer is not busy. Undefined if it is gone. */
export async function settled(
  context: ReconcileContext,
  balancer: FoundBalancer | undefined,
): Promise<FoundBalancer | undefined> {
  return balancer?.state === 'busy' && !context.dryRun
    ? waitFor(context, balancer.id, 'change')
    : balancer;
}

function waitFor(
  context: ReconcileContext,
  id: string,
  awaited: 'change' | 'deletion',
  leastMs?: number,
): Promise<FoundBalancer | undefined> {
  return poll(context, id, awaited, () => context.backend.get(id, context), leastMs);
}

async function poll<Seen extends Progress>(
  context: ReconcileContext,
  id: string,
  awaited: 'change' | 'deletion',
  look: () => Promise<Seen | undefined>,
  leastMs = 0,
): Promise<Seen | undefined> {
  const { pollPolicy, client } = context;
  const started = client.clock.now();
  for (let waited = 0; waited < pollPolicy.timeoutMs; waited = client.clock.now() - started) {
    const pauseMs = Math.max(pollPolicy.pauseMs(waited), waited > 0 ? leastMs - waited : 0);
    await client.clock.sleep(pauseMs, context.signal);
    const balancer = await look();
    if (!balancer || balancer.state === 'failed') return balancer;
    if (balancer.state === 'ready' && awaited === 'change') return balancer;
  }
  throw balancerError(
    'openstack-lb-busy',
    `Load balancer ${id} has not finished a ${awaited} after ${pollPolicy.timeoutMs / 1000} s.`,
    "The next attempt waits again. If it stays in a PENDING state, only the cloud's operator can free it.",
  );
}

export function failure({ id }: Pick<FoundBalancer, 'id'>, what = 'is in ERROR'): Error {
  return balancerError(
    'openstack-lb-failed',
    `Load balancer ${id} ${what}.`,
    `Ask the cloud's operator to fail it over, or delete it so that a new one is created (on Octavia: openstack loadbalancer delete --cascade ${id}).`,
  );
}

/** Resolves once the new load balancer is ready or has failed. In a dry run it has stand-ins for IDs. */
export async function awaitCreation(
  context: ReconcileContext,
  { balancer, makes }: CreateBalancer,
  id: string | undefined,
  { bootsServer }: Capabilities,
): Promise<FoundBalancer> {
  if (id === undefined) {
    const { subnetId, portId = 'new-vip-port', address = '' } = balancer.vip;
    return { ...balancer, id: makes, state: 'ready', vip: { subnetId, portId, address } };
  }
  const created = await waitFor(context, id, 'change', bootsServer ? LEAST_BOOT_MS : 0);
  if (!created) throw failure({ id }, 'vanished while it was being created');
  return created;
}

/** Waits for a change to end, and throws if it, or one of the `touched` parts, has failed. */
export async function awaitChange(
  context: ReconcileContext,
  balancer: FoundBalancer,
  { kind }: BalancerChange,
  touched?: ReadonlySet<unknown>,
): Promise<void> {
  if (kind === 'delete-balancer') {
    if (await waitFor(context, balancer.id, 'deletion'))
      throw failure(balancer, 'went into ERROR while it was being deleted');
    return;
  }
  const { backend } = context;
  const look = async (): Promise<Progress | undefined> =>
    (touched && (await backend.progress?.(balancer.id, context))) ??
    backend.get(balancer.id, context);
  const after = await poll(context, balancer.id, 'change', look);
  if (!after) throw failure(balancer, 'vanished while it was being changed');
  if (after.state === 'failed' && balancer.state !== 'failed')
    throw failure(balancer, `went into ERROR during ${kind}`);
  if (touched && !after.readyPools) await checkParts(context, balancer, touched);
}

/** A change that fails leaves its part in ERROR, and the load balancer as ready as one that works. */
async function checkParts(
  context: ReconcileContext,
  { id }: FoundBalancer,
  touched: ReadonlySet<unknown>,
): Promise<void> {
  for (const listener of await context.backend.listeners(id, context)) {
    const parts = [
      listener,
      listener.pool,
      listener.pool?.monitor,
      ...(listener.pool?.members ?? []),
    ].filter((part) => part !== undefined);
    const failed = parts.find((part) => part.failed);
    if (!failed || !parts.some((part) => touched.has(part.id))) continue;
    throw balancerError(
      'openstack-lb-failed',
      `${failed.name || failed.id}, on port ${listener.port} of load balancer ${id}, went into ERROR.`,
      "The next attempt writes it again. If that fails too, the cause is in the cloud's own logs.",
    );
  }
}

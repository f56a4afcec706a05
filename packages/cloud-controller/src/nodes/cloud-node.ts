import { messageOf, type Instance, type InstanceLookup, type Instances } from '@netloom/core';
import { createBatcher, createQueue, pause, type Next } from '../runtime/index.js';
import { lookUp, type NodeContext } from './context.js';
import { isInitialised, type Node } from './node.js';
import { addressPatch, initialisationPatch, labelPatch, desiredAddresses } from './patches.js';

/** A sync mostly waits for its batch, so this bounds the size of a lookup. `inTurn` bounds the writes. */
const MAX_BATCH = 5000;

/** Initialises each new Node, and keeps every Node's addresses as the cloud has them. */
export async function runCloudNode(context: NodeContext, instances: Instances): Promise<void> {
  const { nodes, signal, timing, metrics } = context;
  const find = createBatcher(context, (batch: readonly Node[]) =>
    lookUp(context, instances, batch),
  );

  async function sync(name: string): Promise<Next> {
    const asked = nodes.get(name);
    if (!asked) return 'done';
    const lookup = await find(asked).catch((error: unknown) => {
      if (!signal.aborted && !isInitialised(asked)) {
        report(context, asked, 'CloudUnavailable', `Cannot ask the cloud: ${messageOf(error)}`);
      }
      throw error;
    });
    return context.inTurn(async () => {
      const node = nodes.get(name);
      return node && isSameQuestion(asked, node) ? settle(context, node, lookup) : 0;
    });
  }

  metrics.onScrape(() =>
    metrics.uninitializedNodes.set(nodes.values().filter((node) => !isInitialised(node)).length),
  );
  const queue = createQueue(context, { name: 'cloud-node', concurrency: MAX_BATCH, sync });
  nodes.listen((name, before, after) => {
    // A deleted Node too, which ends its back-off.
    if (!before || !after || needsSync(before, after)) queue.add(name);
  });
  while (await pause(timing.addressRefreshMs, signal)) {
    for (const { name } of nodes.values()) queue.add(name);
  }
  await queue.stopped;
}

/** Heartbeats and our own writes must cost no cloud call. */
function needsSync(before: Node, after: Node): boolean {
  if (before.providedIps !== after.providedIps) return true;
  return !isInitialised(after) && (isInitialised(before) || before.providerId !== after.providerId);
}

function isSameQuestion(a: Node, b: Node): boolean {
  return a.uid === b.uid && a.providerId === b.providerId && a.providedIps === b.providedIps;
}

async function settle(context: NodeContext, node: Node, lookup: InstanceLookup): Promise<Next> {
  if (lookup.outcome !== 'found') {
    const why = lookup.outcome === 'gone' ? 'Its server no longer exists.' : lookup.reason;
    return report(context, node, 'ServerNotFound', why);
  }
  const { instance } = lookup;
  if (instance.addresses.length === 0) {
    return report(context, node, 'NoAddresses', 'The cloud reports no address for its server.');
  }
  const { failure } = desiredAddresses(node, instance, context.settings.dualStackNodeIps);
  if (failure) return report(context, node, 'InvalidNodeIP', failure.message);
  return write(context, node, instance);
}

/** An initialised Node is left as it is until the next refresh. A new one cannot wait that long. */
function report(context: NodeContext, node: Node, reason: string, why: string): Next {
  const outcome = isInitialised(node) ? 'keeps its old addresses' : 'stays uninitialised';
  context.record(node, { type: 'Warning', reason, message: `The node ${outcome}. ${why}` });
  return isInitialised(node) ? 'done' : 'retry';
}

async function write(context: NodeContext, node: Node, instance: Instance): Promise<Next> {
  const { update, settings, log } = context;
  let current = true;
  /** After a conflict the Node may be another server's, or ask for other addresses. */
  const stillApplies = (live: Node): boolean => (current &&= isSameQuestion(node, live));

  // Addresses first: once the taint goes, pods arrive and take the node's IP for good.
  const addressed = await update(node, (live) => {
    const { addresses } = desiredAddresses(live, instance, settings.dualStackNodeIps);
    return stillApplies(live) && addresses ? addressPatch(live, addresses) : undefined;
  });
  if (!addressed) return 'done';
  if (addressed !== node && current) {
    const addresses = addressed.addresses.map(({ address }) => address).join(',');
    log.info('Set the addresses', { node: node.name, addresses });
  }

  const result = await update(addressed, (live) =>
    stillApplies(live) ? (initialisationPatch(live, instance) ?? labelPatch(live)) : undefined,
  );
  if (result && isInitialised(result) && !isInitialised(node)) {
    context.record(node, { type: 'Normal', reason: 'Synced', message: 'The node is initialised.' });
  }
  return current ? 'done' : 'retry';
}

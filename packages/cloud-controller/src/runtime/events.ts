import { createHash } from 'node:crypto';
import { maskMessage } from '@netloom/io/secrets/text';
import { isKubeError, type Kube, type Resource } from '@netloom/kube';
import { keyOf, type Identified } from './cache.js';
import type { Runtime } from './context.js';
import { createQueue } from './queue.js';

export interface Occurrence {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}

export interface Recorder {
  /** Logs it, and writes it in the background. */
  record(resource: Resource, object: Identified, occurrence: Occurrence): void;
  readonly stopped: Promise<void>;
}

interface Unwritten extends Occurrence {
  readonly involvedObject: Identified & Pick<Resource, 'apiVersion' | 'kind'>;
  readonly count: number;
}

export const EVENTS: Resource = {
  apiVersion: 'v1',
  kind: 'Event',
  plural: 'events',
  namespaced: true,
};
export const NAMESPACES: Resource = {
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
};
const COMPONENT = 'cloud-controller-manager';
const MAX_MESSAGE = 1024;
const MAX_ATTEMPTS = 5;

/**
 * An object has one Event for each reason, with a count and the latest message. The Event's name
 * follows from the two, so counts survive a restart and nothing has to be remembered.
 * Without `kube`, it only logs.
 */
export function createRecorder(runtime: Runtime, kube: Kube | undefined): Recorder {
  const unwritten = new Map<string, Unwritten>();

  const queue = createQueue(runtime, {
    name: 'events',
    concurrency: 4,
    async sync(name, failures) {
      const event = unwritten.get(name);
      if (!kube || !event) return 'done';
      unwritten.delete(name);
      try {
        await write(kube, name, event, runtime.signal);
        return 'done';
      } catch (error) {
        if (failures + 1 < MAX_ATTEMPTS) unwritten.set(name, sum(event, unwritten.get(name)));
        throw error;
      }
    },
  });

  return {
    record({ apiVersion, kind }, { name, namespace, uid }, occurrence) {
      const { type, reason, message } = occurrence;
      const fields = { reason, [kind.toLowerCase()]: keyOf({ name, namespace }) };
      runtime.log[type === 'Normal' ? 'info' : 'warning'](message, fields);
      if (!kube) return;
      const digest = createHash('sha256').update(`${uid} ${reason}`).digest('hex').slice(0, 16);
      const eventName = `${name.slice(0, 200).replace(/[.-]+$/, '')}.${digest}`;
      const involvedObject = { apiVersion, kind, name, namespace, uid };
      const count = (unwritten.get(eventName)?.count ?? 0) + 1;
      unwritten.set(eventName, { ...occurrence, involvedObject, count });
      queue.add(eventName);
    },
    stopped: queue.stopped,
  };
}

function sum(earlier: Unwritten, later: Unwritten | undefined): Unwritten {
  return later ? { ...later, count: earlier.count + later.count } : earlier;
}

async function write(
  kube: Kube,
  name: string,
  event: Unwritten,
  signal: AbortSignal,
): Promise<void> {
  const namespace = event.involvedObject.namespace ?? 'default';
  const address = { resource: EVENTS, namespace, name };
  const now = kube.serverTime().toISOString();
  const latest = { message: maskMessage(event.message).slice(0, MAX_MESSAGE), lastTimestamp: now };
  const first = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { namespace, name },
    source: { component: COMPONENT },
    reportingComponent: COMPONENT,
    firstTimestamp: now,
  };
  try {
    await kube.create(address, { ...first, ...event, ...latest }, { signal });
  } catch (error) {
    if (!isKubeError(error, 409)) throw error;
    // The reply to a patch gives the count, which spares the controller the right to read Events.
    const { count = 1 } = await kube.patch(address, latest, { signal });
    await kube.patch(address, { count: Number(count) + event.count }, { signal });
  }
}

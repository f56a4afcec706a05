import { valueAt, type KubeObject } from '@netloom/core';
import { maskMessage } from '@netloom/io/secrets/text';
import { itemsOf } from '../model/collections.js';
import { addressesOf, type Addresses } from '../model/plan.js';
import { MAIN_CONTAINER } from './objects.js';

export interface Problem {
  /** In the kubelet's words, where it has any. */
  readonly reason: string;
  /** The image is at fault, and not the node or its network. */
  readonly isImage?: boolean;
}

export interface PodState {
  readonly name: string;
  /** `unseen` until its kubelet has said anything of it. */
  readonly stage: 'unseen' | 'starting' | 'running' | 'finished' | 'failed';
  readonly addresses: Addresses;
  /** What a finished client reported. */
  readonly output?: string;
  readonly problem?: Problem;
}

const HOPELESS_IMAGE = ['ErrImageNeverPull', 'InvalidImageName'];
/** The shell's codes for a program that cannot be run, and for one that is missing. */
const CANNOT_RUN = [126, 127];
const MAX_REASON = 400;

export function readPod({ metadata: { name }, status }: KubeObject): PodState {
  const addresses = addressesOf(itemsOf(valueAt(status, 'podIPs')).map((ip) => valueAt(ip, 'ip')));
  const own = itemsOf(valueAt(status, 'containerStatuses')).find(
    (container) => valueAt(container, 'name') === MAIN_CONTAINER,
  );
  const [waiting, running, ended] = ['waiting', 'running', 'terminated'].map((state) =>
    valueAt(own, 'state', state),
  );
  const at = (stage: PodState['stage'], problem?: Problem): PodState => ({
    name,
    stage,
    addresses,
    problem,
  });

  // Turned away, evicted or out of time.
  if (valueAt(status, 'phase') === 'Failed' && valueAt(status, 'reason')) {
    return at('failed', { reason: reasonOf(status) });
  }
  if (ended) {
    const code = Number(valueAt(ended, 'exitCode'));
    const message = String(valueAt(ended, 'message') ?? '');
    if (code === 0) return { ...at('finished'), output: message };
    const isImage =
      CANNOT_RUN.includes(code) || /executable file not found|exec format/.test(message);
    return at('failed', { reason: `${reasonOf(ended)} (exit code ${code})`, isImage });
  }
  if (running) return at(addresses[4] || addresses[6] ? 'running' : 'starting');
  if (!waiting) return at('unseen');
  const cause = String(valueAt(waiting, 'reason') ?? 'ContainerCreating');
  if (['ContainerCreating', 'PodInitializing'].includes(cause)) return at('starting');
  const problem = { reason: reasonOf(waiting), isImage: /Image|Registry|Signature/.test(cause) };
  return at(HOPELESS_IMAGE.includes(cause) ? 'failed' : 'starting', problem);
}

/** Of anything that has a `reason` and a `message`, such as an Event. */
export function reasonOf(source: unknown): string {
  const parts = ['reason', 'message'].map((field) => String(valueAt(source, field) ?? '').trim());
  const text = maskMessage(parts.filter(Boolean).join(': ')).replace(/\s+/g, ' ');
  // The cause is at the end of a runtime's message.
  return text.length > MAX_REASON
    ? `${text.slice(0, 100)} … ${text.slice(100 - MAX_REASON)}`
    : text;
}

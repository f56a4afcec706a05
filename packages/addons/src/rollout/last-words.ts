import { isRecord, messageOf, valueAt, type KubeObject } from '@netloom/core';
import { withTimeout } from '@netloom/io/abort';
import { isKubeError } from '@netloom/kube';
import type { ApplyContext } from '../model/session.js';
import { conditionOf, listAt } from '../objects/content.js';
import { secretHider } from '../objects/refusals.js';
import { excerptOf, secretsOfValue } from './excerpt.js';

const SECRETS = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };
/** For one workload. Its pods mostly fail alike. */
const MOST_QUOTED = 3;
/** More than is shown, since a secret may have its name on an earlier line. */
const TAIL = { tailLines: 40, limitBytes: 256 * 1024 };
/** The wait is over already, and a kubelet that is down may keep a request for half a minute. */
const READ_TIMEOUT_MS = 5000;

/** One run of a container that is not well. */
interface Witness {
  readonly pod: KubeObject;
  readonly container: string;
  /** Whether its words are those of the run before the present state. */
  readonly previous: boolean;
  readonly crashed: boolean;
  readonly terminationMessage: string;
}

/** Lines that quote the failing containers of these pods, by pod. What cannot be read is a warning. */
export async function lastWordsOf(
  context: ApplyContext,
  pods: readonly KubeObject[],
): Promise<Map<string, string[]>> {
  const chosen = pods
    .flatMap(witnessesIn)
    // One that crashed is more often the cause than one that waits for it.
    .sort((a, b) => Number(b.crashed) - Number(a.crashed))
    .slice(0, MOST_QUOTED);
  const quotes = await Promise.all(chosen.map((witness) => quote(context, witness)));
  const byPod = new Map<string, string[]>();
  chosen.forEach(({ pod: { metadata } }, index) => {
    const lines = quotes[index] ?? [];
    const isRepeat = quotes.slice(0, index).some((other) => other.join() === lines.join());
    if (!isRepeat) byPod.set(metadata.name, [...(byPod.get(metadata.name) ?? []), ...lines]);
  });
  return byPod;
}

function witnessesIn(pod: KubeObject): Witness[] {
  if (pod.metadata.deletionTimestamp || conditionOf(pod, 'Ready').status === 'True') return [];
  return ['initContainerStatuses', 'containerStatuses']
    .flatMap((field) => listAt(pod, 'status', field))
    .flatMap((status) => {
      const ended = valueAt(status, 'state', 'terminated');
      if (valueAt(status, 'ready') === true || valueAt(ended, 'exitCode') === 0) return [];
      const container = String(valueAt(status, 'name'));
      const witness = (end: unknown, previous: boolean): Witness => ({
        pod,
        container,
        previous,
        crashed: end !== undefined,
        terminationMessage: String(valueAt(end, 'message') ?? '').trim(),
      });
      if (ended) return [witness(ended, false)];
      // One that was only just started again has not yet come to what ends it, so both runs count.
      const earlier = valueAt(status, 'lastState', 'terminated');
      return [
        ...(earlier ? [witness(earlier, true)] : []),
        ...(valueAt(status, 'state', 'running') ? [witness(undefined, false)] : []),
      ];
    });
}

async function quote(context: ApplyContext, witness: Witness): Promise<string[]> {
  const { pod, container, crashed } = witness;
  const words = witness.terminationMessage || (await readLog(context, witness));
  if (!words) return [];
  // The status holds these very words, in which a plan's stricter rules take a sentence for a secret.
  const hide = secretHider({ ...pod, status: undefined }, await mountedSecrets(context, pod));
  const lines = excerptOf(words, hide);
  if (lines.length === 0) return [];
  const title = crashed ? `The last output of ${container}:` : `The log of ${container} ends:`;
  return [title, ...lines.map((line) => `| ${line}`)];
}

async function readLog(context: ApplyContext, witness: Witness): Promise<string | undefined> {
  const { container, previous } = witness;
  const { name, namespace } = witness.pod.metadata;
  try {
    return await withTimeout(READ_TIMEOUT_MS, [context.signal], async (signal) =>
      context.kube.readLog?.({ name, namespace }, { container, previous, ...TAIL, signal }),
    );
  } catch (error) {
    context.signal?.throwIfAborted();
    const why = isKubeError(error, 403)
      ? `that needs "get" on pods/log in ${namespace}.`
      : secretHider(witness.pod)(messageOf(error));
    const message = `The log of ${container} in the pod ${namespace}/${name} was not read: ${why}`;
    context.warn({ code: 'log-unread', message });
    return undefined;
  }
}

/** A program may print a secret with no name beside it. One that cannot be read is still masked by name and form. */
async function mountedSecrets(context: ApplyContext, pod: KubeObject): Promise<string[]> {
  const { namespace } = pod.metadata;
  const secrets = await Promise.all(
    [...new Set(secretNamesIn(pod.spec))].map((name) =>
      withTimeout(READ_TIMEOUT_MS, [context.signal], (signal) =>
        context.kube.get({ resource: SECRETS, namespace, name }, { signal }),
      ).catch(() => context.signal?.throwIfAborted()),
    ),
  );
  return secrets
    .flatMap((secret) => Object.values(valueAt(secret, 'data') ?? {}))
    .flatMap((value) => secretsOfValue(Buffer.from(String(value), 'base64').toString()));
}

/** In variables, `envFrom`, volumes and projected volumes. */
function secretNamesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(secretNamesIn);
  if (!isRecord(value)) return [];
  const reference = value.secretKeyRef ?? value.secretRef ?? value.secret;
  const name = valueAt(reference, 'name') ?? valueAt(reference, 'secretName');
  return typeof name === 'string' ? [name] : Object.values(value).flatMap(secretNamesIn);
}

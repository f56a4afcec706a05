import { randomBytes } from 'node:crypto';
import { NetloomError, valueAt, type KubeObject } from '@netloom/core';
import { sleep } from '@netloom/io/abort';
import { isKubeError, type Address, type Kube, type Resource } from '@netloom/kube';
import { EVENTS, JOBS, PODS, SECRETS } from '../../nodes/resources.js';
import type { AgentReport, AgentRequest } from '../protocol.js';
import { AGENT, JOB_LABEL, NAMESPACE } from './objects.js';
import { jobOf, secretDataOf, secretOf, type AgentJob } from './objects.js';
import { outcomeOf } from './outcome.js';

export interface JobContext extends Omit<AgentJob, 'name' | 'node'> {
  readonly kube: Kube;
  readonly signal?: AbortSignal;
}

const FIRST_POLL_MS = 100;
const POLL_MS = 500;
const CLEAN_UP_MS = 5000;

/** Puts one request to the agent on a node, in a Job that is deleted afterwards. */
export async function runJob(
  context: JobContext,
  node: string,
  request: AgentRequest,
): Promise<AgentReport> {
  const { kube, image, pullSecrets, timeoutMs, env } = context;
  const name = `${AGENT}-${randomBytes(5).toString('hex')}`;
  const job = { name, node, image, pullSecrets, timeoutMs, env };
  const at = (resource: Resource): Address => ({ resource, namespace: NAMESPACE, name });
  const data = secretDataOf(job, request);
  // Before the Job's own clock starts, so that its deadline is never taken for a deletion.
  const start = performance.now();
  try {
    const { uid = '' } = (await create(context, at(JOBS), jobOf(job))).metadata;
    await create(context, at(SECRETS), secretOf(job, uid, data));
    return await awaitReport(context, job, uid, start);
  } finally {
    // After an interruption too. If this fails, the Job's deadline and TTL do the same later.
    const signal = AbortSignal.timeout(CLEAN_UP_MS);
    await Promise.allSettled([JOBS, SECRETS].map((kind) => kube.delete(at(kind), { signal })));
  }
}

async function create(
  { kube, signal }: JobContext,
  address: Address,
  object: KubeObject,
): Promise<KubeObject> {
  try {
    return await kube.create(address, object, { signal });
  } catch (error) {
    // The name is random, so this is an earlier attempt of ours whose reply was lost.
    const made = isKubeError(error, 409) && (await kube.get(address, { signal }));
    if (!made) throw error;
    return made;
  }
}

async function awaitReport(
  context: JobContext,
  job: AgentJob,
  jobUid: string,
  start: number,
): Promise<AgentReport> {
  const { kube, signal } = context;
  const scope = { namespace: NAMESPACE, labelSelector: `${JOB_LABEL}=${job.name}`, signal };
  let hadPod = false;
  for (let delayMs = FIRST_POLL_MS; ; delayMs = Math.min(delayMs * 2, POLL_MS)) {
    await sleep(delayMs, signal);
    const pod = (await kube.list(PODS, scope)).find(({ metadata }) =>
      metadata.ownerReferences?.some(({ uid }) => uid === jobUid),
    );
    const isPending = (valueAt(pod, 'status', 'phase') ?? 'Pending') === 'Pending';
    const warnings = isPending ? await warningsOf(context, pod?.metadata.uid ?? jobUid) : [];
    const report = outcomeOf(job, { pod, warnings, elapsedMs: performance.now() - start });
    if (report) return report;
    if (hadPod && !pod) {
      throw new NetloomError('agent-stopped', "The agent's pod was deleted before it reported.", {
        hint: 'Run again. The agent continues where it stopped.',
      });
    }
    hadPod = pod !== undefined;
  }
}

async function warningsOf({ kube, signal }: JobContext, uid: string): Promise<KubeObject[]> {
  const fieldSelector = `involvedObject.uid=${uid},type=Warning`;
  try {
    return (await kube.list(EVENTS, { namespace: NAMESPACE, fieldSelector, signal })).toReversed();
  } catch (error) {
    // They only give the reason sooner.
    if (isKubeError(error, 403)) return [];
    throw error;
  }
}

import { NetloomError, valueAt, type KubeObject } from '@netloom/core';
import { maskMessage } from '@netloom/io/secrets/text';
import { decodeReport, otherVersion, type AgentReport } from '../protocol.js';
import { NAMESPACE, type AgentJob } from './objects.js';

export interface Observation {
  readonly pod: KubeObject | undefined;
  /** The Warning events of the pod or, while there is none, of the Job. The newest comes first. */
  readonly warnings: readonly KubeObject[];
  readonly elapsedMs: number;
}

/** For a controller to make the pod and a kubelet to notice it. The pull of the image is not in it. */
const PICK_UP_MS = 45_000;
const IMAGE_TROUBLES = [
  'ErrImagePull',
  'ImagePullBackOff',
  'ErrImageNeverPull',
  'InvalidImageName',
];
const START_TROUBLES = ['CreateContainerError', 'RunContainerError'];

/** The agent's report, or undefined while one may still come. Throws as soon as none will. */
export function outcomeOf(job: AgentJob, observation: Observation): AgentReport | undefined {
  const { pod, warnings, elapsedMs } = observation;
  const state = valueAt(pod, 'status', 'containerStatuses', 0, 'state');
  const terminated = valueAt(state, 'terminated');
  const report = decodeReport(String(valueAt(terminated, 'message') ?? ''), job.image);
  if (report && report.error?.code !== 'agent-stopped') return report;

  const waiting = valueAt(state, 'waiting');
  if (elapsedMs >= job.timeoutMs) {
    const last = valueAt(state, 'running') || terminated ? '' : said(warnings[0] ?? waiting);
    const message = `The agent did not finish within ${job.timeoutMs / 1000} s.`;
    const hint = 'Run again with a longer --timeout. The agent continues where it stopped.';
    throw new NetloomError('agent-timeout', `${message} ${last}`.trim(), { hint });
  }
  if (report) return report;
  if (terminated) throw endedInSilence(job, terminated);

  const reason = String(valueAt(waiting, 'reason'));
  if (IMAGE_TROUBLES.includes(reason)) {
    throw new NetloomError('agent-image', `The kubelet cannot get ${job.image}. ${said(waiting)}`, {
      hint: 'Check --agent-image. For a private registry, set spec.netloom.imagePullSecrets.',
    });
  }
  const event = (wanted: string): unknown => warnings.find((one) => one.reason === wanted);
  if (!pod && event('FailedCreate')) {
    throw new NetloomError('agent-refused', `The pod was refused. ${said(event('FailedCreate'))}`, {
      hint: `Allow privileged pods with hostPID and hostNetwork in ${NAMESPACE}.`,
    });
  }
  if (valueAt(pod, 'status', 'phase') === 'Failed') throw notStarted(said(pod?.status));
  if (START_TROUBLES.includes(reason)) throw notStarted(said(waiting));
  if (waiting && event('FailedCreatePodSandBox'))
    throw notStarted(said(event('FailedCreatePodSandBox')));
  if (elapsedMs >= PICK_UP_MS && !state) {
    throw pod
      ? notStarted("The node's kubelet has not picked it up.")
      : notStarted(
          'No pod was made for the Job.',
          'Check that kube-controller-manager is running.',
        );
  }
  return undefined;
}

function notStarted(why: string, hint = "Check the node's kubelet and its runtime."): NetloomError {
  return new NetloomError('agent-not-started', `The agent's pod did not start. ${why}`, { hint });
}

function endedInSilence({ image }: AgentJob, terminated: unknown): NetloomError {
  const words = said(terminated);
  if (/unknown command 'agent'/.test(words))
    return otherVersion(image, 'is too old to have an agent');
  const message = `The agent ended with exit code ${valueAt(terminated, 'exitCode')} and no report. ${words}`;
  return new NetloomError('agent-failed', message.trim(), {
    hint: `Check that ${image} is Netloom's image, for this node's architecture.`,
  });
}

/** The reason and the message of an event, a status or a container's state, on one line. */
function said(source: unknown): string {
  const parts = [valueAt(source, 'reason'), valueAt(source, 'message')].filter(Boolean);
  return maskMessage(parts.join(': ')).replace(/\s+/g, ' ').trim();
}

import { expect, it } from 'vitest';
import { readPod } from './state.js';

const withState = (state: object) => ({ containerStatuses: [{ name: 'probe', state }] });

it.each([
  [{ phase: 'Pending' }, 'unseen', undefined],
  [withState({ waiting: { reason: 'ContainerCreating' } }), 'starting', undefined],
  [withState({ running: {} }), 'starting', undefined],
  [{ ...withState({ running: {} }), podIPs: [{ ip: '10.0.0.1' }] }, 'running', undefined],
  [
    withState({ waiting: { reason: 'ImagePullBackOff', message: 'Back-off' } }),
    'starting',
    { reason: 'ImagePullBackOff: Back-off', isImage: true },
  ],
  [
    withState({ waiting: { reason: 'InvalidImageName' } }),
    'failed',
    { reason: 'InvalidImageName', isImage: true },
  ],
  [
    withState({ waiting: { reason: 'CreateContainerError' } }),
    'starting',
    { reason: 'CreateContainerError', isImage: false },
  ],
  [
    withState({
      terminated: {
        exitCode: 128,
        reason: 'StartError',
        message: '"sh": executable file not found',
      },
    }),
    'failed',
    { isImage: true },
  ],
  [
    withState({ terminated: { exitCode: 127, message: 'The image has no httpd.\n' } }),
    'failed',
    { reason: 'The image has no httpd. (exit code 127)', isImage: true },
  ],
  [withState({ terminated: { exitCode: 137, reason: 'OOMKilled' } }), 'failed', { isImage: false }],
  [
    { phase: 'Failed', reason: 'OutOfpods', message: 'Node is full' },
    'failed',
    { reason: 'OutOfpods: Node is full' },
  ],
])('%j is %s', (status, stage, problem) => {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'pod' }, status };
  expect(readPod(pod)).toMatchObject({ stage, problem });
});

it("hides a password in the kubelet's message", () => {
  const message = 'Failed to apply default image tag "https://me:hunter2@mirror.example/busybox"';
  const status = withState({ waiting: { reason: 'InvalidImageName', message } });
  const { problem } = readPod({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'pod' }, status });
  expect(problem?.reason).toContain('"https://(hidden)@mirror.example/busybox"');
});

import type { KubeObject } from '@netloom/core';
import { expect, test } from 'vitest';
import { encodeReport } from '../protocol.js';
import { outcomeOf } from './outcome.js';

const job = { name: 'j', node: 'n', image: 'a/b:1', pullSecrets: [], timeoutMs: 300_000, env: {} };
const object = (fields: object): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Any',
  metadata: { name: 'x' },
  ...fields,
});
const podIn = (state: object) => object({ status: { containerStatuses: [{ state }] } });
const creating = podIn({ waiting: { reason: 'ContainerCreating' } });
const ended = (message: string) => podIn({ terminated: { exitCode: 1, message } });
const event = (reason: string, message: string) => [object({ reason, message })];
const stopped = encodeReport({ error: { code: 'agent-stopped', message: 'Stopped.' } });

const outcome = (pod?: KubeObject, warnings: KubeObject[] = [], seconds = 1) =>
  outcomeOf(job, { pod, warnings, elapsedMs: seconds * 1000 });

test('it waits for a slow pull, and for a Secret that came after its pod', () => {
  expect(outcome()).toBeUndefined();
  expect(outcome(creating, [], 200)).toBeUndefined();
  expect(outcome(creating, event('FailedMount', 'secret not found'))).toBeUndefined();
  expect(outcome(podIn({ running: {} }), event('FailedCreatePodSandBox', 'once'))).toBeUndefined();
});

test('a report counts even if it is read late', () => {
  const applied = { changes: 1, restart: [], warnings: [] };
  expect(outcome(ended(encodeReport({ applied })), [], 400)).toEqual({ applied });
});

test.each<[string, RegExp, ...Parameters<typeof outcome>]>([
  [
    'agent-image',
    /a\/b:1.*ErrImagePull: 401/,
    podIn({ waiting: { reason: 'ErrImagePull', message: '401' } }),
  ],
  [
    'agent-refused',
    /violates PodSecurity/,
    undefined,
    event('FailedCreate', 'violates PodSecurity'),
  ],
  [
    'agent-not-started',
    /OutOfpods: full/,
    object({ status: { phase: 'Failed', reason: 'OutOfpods', message: 'full' } }),
  ],
  ['agent-not-started', /no pause/, creating, event('FailedCreatePodSandBox', 'no pause')],
  ['agent-not-started', /kubelet has not picked it up/, object({}), [], 46],
  ['agent-not-started', /No pod was made/, undefined, [], 46],
  ['agent-version', /too old/, ended("error: unknown command 'agent'")],
  ['agent-failed', /exit code 1.*password=\(hidden\)$/, ended('crash\npassword=hunter2')],
  ['agent-timeout', /300 s. FailedMount: gone/, creating, event('FailedMount', 'gone'), 300],
  ['agent-timeout', /within 300 s.$/, ended(stopped), [], 301],
])('%s: %s', (code, message, ...observation) => {
  expect(() => outcome(...observation)).toThrow(
    expect.objectContaining({ code, message: expect.stringMatching(message) }),
  );
});

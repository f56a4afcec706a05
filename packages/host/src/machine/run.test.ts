import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folder } from '../testing/machine.js';
import { read, run } from './run.js';

test('a command that runs out of time has failed, even if it then exits with 0', async () => {
  const script = 'trap "exit 0" TERM; echo working; : >"$0"; while :; do sleep 0.05; done';
  const marks = ['run', 'read'].map((name) => join(folder(), name));
  const [first = [], second = []] = marks.map((mark) => ['sh', '-c', script, mark]);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const outcomes = Promise.all([run(first), read(second)]);
  while (!marks.every(existsSync)) await sleep(10);
  vi.runAllTimers();
  expect(await outcomes).toEqual([
    { ok: false, output: 'it did not finish within 15 minutes\nworking' },
    undefined,
  ]);
});

import { expect, it, onTestFinished, vi } from 'vitest';
import { createReadiness } from './readiness.js';

it('asks Keystone once a second, however many probes come', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const reach = vi.fn(async () => undefined);
  const isReady = createReadiness(reach, () => undefined);
  const burst = () => Promise.all(Array.from({ length: 20 }, isReady));

  expect(new Set(await burst())).toEqual(new Set([true]));
  vi.advanceTimersByTime(999);
  await burst();
  expect(reach).toHaveBeenCalledTimes(1);
  vi.advanceTimersByTime(1);
  await burst();
  expect(reach).toHaveBeenCalledTimes(2);
});

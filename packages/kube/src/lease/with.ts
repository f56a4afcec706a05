import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { Kube } from '../types.js';
import { acquireLease, type LeaseOptions } from './acquire.js';

/** Runs `work` while no other run holds this Lease. Losing the Lease aborts the work's signal. */
export async function withLease<T>(
  kube: Kube,
  options: Omit<LeaseOptions, 'holder'>,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const holder = `${hostname()}, process ${process.pid} (${randomUUID().slice(0, 8)})`;
  const lease = await acquireLease(kube, { ...options, holder });
  const stop = AbortSignal.any([options.signal ?? [], lease.signal].flat());
  // Every concurrent write listens to it.
  setMaxListeners(0, stop);
  try {
    return await work(stop);
  } finally {
    await lease.release();
  }
}

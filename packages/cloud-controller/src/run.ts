import { setMaxListeners } from 'node:events';
import type { CloudProvider } from '@netloom/core';
import type { Kube, Lease } from '@netloom/kube';
import { runLoops, type LoopInputs } from './loops.js';
import type { ControllerOptions } from './model/options.js';
import { settingsOf } from './model/settings.js';
import {
  aborted,
  becomeLeader,
  createLog,
  createMetrics,
  createReadiness,
  pause,
  withoutRepeats,
} from './runtime/index.js';
import type { Runtime } from './runtime/index.js';

/** How long a provider that ignores its signal may delay the release of the Lease. */
const STOP_TIMEOUT_MS = 3000;

/**
 * Runs until `signal` aborts, then releases the Lease and resolves. If the Lease is lost, all work stops
 * at once and it rejects with `lease-lost`. It also rejects if it cannot log in to the cloud at the start.
 */
export async function runController(kube: Kube, options: ControllerOptions): Promise<void> {
  const settings = settingsOf(options);
  const dryRun = options.dryRun && withoutRepeats(options.dryRun);
  const ended = new AbortController();
  const signal = AbortSignal.any([options.signal, ended.signal]);
  // Every request in flight listens to it.
  setMaxListeners(0, signal);
  const log = createLog(options.onLog, usesPodAccount(kube, options));
  const readiness = createReadiness();
  const metrics = createMetrics(options.cloud.name);
  const runtime: Runtime = {
    signal,
    log,
    metrics,
    timing: settings.timing,
    isDryRun: Boolean(dryRun),
  };

  let cloud: CloudProvider | undefined;
  let lease: Lease | undefined;
  let stopServing: (() => void) | undefined;
  try {
    log.info('Starting', {
      cloud: options.cloud.name,
      cluster: settings.clusterName,
      server: kube.server,
      dryRun: dryRun !== undefined,
    });
    if (options.serving) {
      const { serve } = await import('./serving/server.js');
      stopServing = await serve(runtime, kube, options.serving, readiness);
    }
    readiness.awaits('it has not logged in to the cloud');
    log.info('Logging in to the cloud');
    cloud = await connectCloud(runtime, options, dryRun);
    if (options.leaderElection !== false && !dryRun) {
      const election = { ...options.leaderElection, ...settings.lease };
      lease = await becomeLeader(runtime, kube, election, readiness);
      lease.signal.addEventListener('abort', () => ended.abort(lease?.signal.reason));
    }
    await runUntilStopped(runtime, { kube, cloud, settings, dryRun, readiness }, lease);
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    ended.abort();
    if (!lease?.signal.aborted) await lease?.release();
    cloud?.close();
    stopServing?.();
  }
  log.info('Stopped');
}

function usesPodAccount({ context }: Kube, { env = process.env }: ControllerOptions): boolean {
  return context === undefined && Boolean(env.KUBERNETES_SERVICE_HOST);
}

async function runUntilStopped(
  runtime: Runtime,
  inputs: LoopInputs,
  lease: Lease | undefined,
): Promise<void> {
  const loops = runLoops(runtime, inputs);
  await Promise.race([loops, aborted(runtime.signal)]);
  lease?.signal.throwIfAborted();
  const waited = new AbortController();
  await Promise.race([loops, pause(STOP_TIMEOUT_MS, waited.signal)]).finally(() => waited.abort());
}

function connectCloud(
  { signal, log, metrics }: Runtime,
  { cloud, config, env }: ControllerOptions,
  dryRun: ControllerOptions['dryRun'],
): Promise<CloudProvider> {
  return cloud.connect({
    config,
    env,
    signal,
    dryRun:
      dryRun &&
      (({ method, url, body }) => dryRun({ target: 'cloud', method, subject: url, body })),
    onWarning({ message, code, hint, location }) {
      log.warning(message, { code, hint, file: location?.file, line: location?.line });
    },
    onRequest(request) {
      metrics.observe(request);
      log.debug('Cloud request', { ...request, durationMs: Math.round(request.durationMs) });
    },
  });
}

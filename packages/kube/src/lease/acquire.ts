import { NetloomError, type KubeObject } from '@netloom/core';
import { sleep } from '@netloom/io/abort';
import { isKubeError, oneLine } from '../errors.js';
import type { Kube } from '../types.js';
import { giveBack, hold, type Lease } from './hold.js';
import { durationOf, hasExpired, LEASES, nameOf, specOf, timestamp, withSpec } from './record.js';
import type { Claim, Tenure } from './record.js';

export interface LeaseOptions {
  readonly namespace: string;
  readonly name: string;
  /** Must be unique to this run: a lease that already names it counts as ours. */
  readonly holder: string;
  /** A lease not renewed for this long is free. Defaults to 30. */
  readonly durationSeconds?: number;
  /** How long to wait for another holder. With 0, tries once. */
  readonly timeoutMs: number;
  /** Stops the wait. A lease once held is kept until `release`. */
  readonly signal?: AbortSignal;
  /** Called once for each holder that is waited for. */
  readonly onWait?: (holder: string) => void;
  /** Called after every read that finds the lease held by another, about twice a second. */
  readonly onPoll?: () => void;
}

const POLL_MS = 500;

/** Takes a `coordination.k8s.io` Lease, and renews it until it is released. */
export async function acquireLease(kube: Kube, options: LeaseOptions): Promise<Lease> {
  const { signal } = options;
  const claim = claimOf(kube, options);
  const deadline = performance.now() + options.timeoutMs;
  let seen: { version: string | undefined; at: number } | undefined;
  let announced: string | undefined;
  let conflicts = 0;
  let triedAt: number | undefined;

  for (;;) {
    const live = await kube.get(claim.address, { signal });
    const version = live?.metadata.resourceVersion;
    if (!seen || seen.version !== version) seen = { version, at: performance.now() };

    if (live && triedAt !== undefined && specOf(live).holderIdentity === claim.holder)
      return hold(claim, { object: live, since: triedAt });

    const rival = rivalIn(live, claim, performance.now() - seen.at);
    if (rival === undefined) {
      triedAt = performance.now();
      try {
        return hold(claim, await take(claim, live, signal));
      } catch (error) {
        // Someone was quicker; or we were, and the reply was lost. The next read tells which.
        const raced = isKubeError(error, 409) || (live && isKubeError(error, 404));
        if (raced && (++conflicts < 10 || performance.now() < deadline)) continue;
        // Unless the server refused it, the write may have landed.
        if (!isKubeError(error, 401, 403, 422)) await giveBack(claim);
        throw error;
      }
    }

    const leftMs = deadline - performance.now();
    if (leftMs <= 0) {
      throw new NetloomError('lease-held', `The lease ${nameOf(claim)} is held by ${rival}`, {
        hint: 'Wait for that run to end, or allow a longer timeout. If it has died, the lease frees itself shortly.',
      });
    }
    options.onPoll?.();
    if (rival !== announced) options.onWait?.((announced = rival));
    await sleep(Math.min(POLL_MS, leftMs), signal);
  }
}

function claimOf(kube: Kube, options: LeaseOptions): Claim {
  const { namespace, name, holder, durationSeconds = 30, timeoutMs } = options;
  const wholeSeconds = Number.isInteger(durationSeconds) && durationSeconds >= 1;
  if (!holder || !wholeSeconds || durationSeconds > 86_400 || Number.isNaN(timeoutMs)) {
    throw new NetloomError(
      'invalid-option',
      `Cannot take the lease ${namespace}/${name} as asked`,
      {
        hint: 'Give a holder, a timeout, and a duration of 1 to 86400 whole seconds.',
      },
    );
  }
  const address = { resource: LEASES, namespace, name };
  return { kube, address, holder, durationMs: durationSeconds * 1000 };
}

/** Who else holds the lease, if anyone still does. */
function rivalIn(
  live: KubeObject | undefined,
  claim: Claim,
  unchangedMs: number,
): string | undefined {
  const spec = specOf(live);
  const { holderIdentity } = spec;
  if (!holderIdentity || holderIdentity === claim.holder) return undefined;
  // Watching it stand still covers a time that is missing, or in the future.
  const isStill = unchangedMs >= durationOf(spec, claim.durationMs);
  return isStill || hasExpired(claim.kube, spec, claim.durationMs)
    ? undefined
    : oneLine(holderIdentity);
}

async function take(
  { kube, address, holder, durationMs }: Claim,
  live: KubeObject | undefined,
  signal: AbortSignal | undefined,
): Promise<Tenure> {
  const since = performance.now();
  const now = timestamp(kube);
  const { holderIdentity, leaseTransitions = 0 } = specOf(live);
  const spec = {
    holderIdentity: holder,
    leaseDurationSeconds: durationMs / 1000,
    acquireTime: now,
    renewTime: now,
    leaseTransitions: leaseTransitions + (live && holderIdentity !== holder ? 1 : 0),
  };
  const { apiVersion, kind } = LEASES;
  const metadata = { namespace: address.namespace, name: address.name };
  const object = live
    ? await kube.replace(address, withSpec(live, spec), { signal })
    : await kube.create(address, { apiVersion, kind, metadata, spec }, { signal });
  return { object, since };
}

import type { Plan } from '@netloom/addons';
import { isNetloomError, messageOf, NetloomError } from '@netloom/core';
import { listed } from '@netloom/io/names';
import type { Kube } from '@netloom/kube';
import { openProbe, type Probe, type ProbeReport } from '@netloom/probe';
import { checkDrains, runCanary, type CanaryRun } from '../canary/canary.js';
import {
  baselineOf,
  isBaseline,
  newFailures,
  sendersIn,
  unproven,
  type Baseline,
} from './baseline.js';
import type {
  CanaryOptions,
  NetworkVerifier,
  Scope,
  Stage,
  Verification,
  VerifyOptions,
} from './model.js';
import { waitForKubelets } from './nodes.js';
import { afterUndo, brokeNetwork, nameOf, neverRuns, noImage } from './wording.js';
import { notRepeated, stillBroken, wayBack, type AppliedChange } from './wording.js';

const NO_ADDONS: AppliedChange = { rollouts: [], addons: [] };

/** One verification, as far as it has come. */
interface Session extends VerifyOptions {
  readonly kube: Kube;
  probe?: Probe;
  plan?: Plan;
  baseline?: Baseline;
  verification: Verification;
}

/**
 * Sends packets before and after a change, which gives `verifier` to `applyPlan` or `planAndApply`.
 * A new failure fails that apply with `verify-failed`, and so undoes an atomic one. A probe that lacks
 * its image or a permission stops it before the first write.
 */
export async function verifyChange<T>(
  kube: Kube,
  options: VerifyOptions,
  change: (verifier: NetworkVerifier) => Promise<T>,
): Promise<{ result: T; verification: Verification }> {
  const session: Session = { ...options, kube, verification: { ok: false, newFailures: [] } };
  try {
    const result = await change(verifierOf(session));
    if (!session.verification.after) {
      await (session.baseline ? judge(session, session.baseline, NO_ADDONS) : lookOnce(session));
    }
    return { result, verification: session.verification };
  } catch (error) {
    throw await withUndoChecked(session, error);
  } finally {
    await session.probe?.close();
  }
}

function verifierOf(session: Session): NetworkVerifier {
  let early: Promise<Baseline> | undefined;
  let baseline: Baseline;
  const pace = session.canary && paceOf(session, session.canary);
  return {
    checkPlan(plan) {
      session.plan = plan;
      const pending = plan.addons.flatMap(({ restarts }) => restarts.filter((one) => one.pending));
      if (pending.length > 0) throw neverRuns(pending.map(({ workload }) => nameOf(workload)));
    },
    async begin() {
      if (!session.baseline) await (early ??= takeBaseline(session));
    },
    async before(interrupted) {
      if (pace && session.plan) await checkDrains(pace, session.plan);
      // Even a resumed apply needs this run: it proves that the probe works, and starts its first pods.
      const present = await (early ?? takeBaseline(session));
      // A second plan follows another's apply, and needs a baseline of its own.
      early = undefined;
      if (isBaseline(interrupted)) {
        const message =
          'This resumes an interrupted apply, so the network is compared with how that one found it.';
        session.onWarning?.({ code: 'verify-resumed', message });
      }
      return (session.baseline = baseline = isBaseline(interrupted) ? interrupted : present);
    },
    after: (change) => judge(session, baseline, change),
    canary:
      pace &&
      ((nodes) => {
        const verify: CanaryRun['verify'] = (batch, against) =>
          // A drain is for a change that the pods from before it need not survive.
          judgeBatch(session, baseline, {
            nodes: batch,
            against,
            servers: pace.drain ? 'replace' : 'add',
          });
        return runCanary({ ...pace, signal: nodes.signal, verify }, nodes);
      }),
  };
}

function paceOf(
  { kube, signal, onProgress, onWarning }: Session,
  { timeoutMs = 300_000, ...canary }: CanaryOptions,
): Omit<CanaryRun, 'verify'> {
  if (!Number.isInteger(canary.first) || canary.first < 1)
    throw new NetloomError(
      'usage',
      "A canary's first batch must be a whole number of nodes above zero.",
    );
  return { ...canary, kube, signal, timeoutMs, onProgress, onWarning };
}

async function run(session: Session, stage: Stage, scope?: Scope): Promise<ProbeReport> {
  const { kube, image, signal, network, patienceMs } = session;
  session.probe ??= await openProbe(kube, {
    image,
    signal,
    onProgress: session.onProgress,
    onWarning: (message) => session.onWarning?.({ code: 'probe-incomplete', message }),
  });
  const servers = stage === 'before' ? 'reuse' : 'add';
  return session.probe.run({
    network,
    patienceMs,
    servers,
    proveImage: !session.baseline,
    ...scope,
  });
}

function record(session: Session, stage: Stage, news: Partial<Verification>): void {
  session.verification = { ...session.verification, ...news };
  session.onRun?.(stage, session.verification);
}

async function takeBaseline(session: Session): Promise<Baseline> {
  const before = await run(session, 'before');
  record(session, 'before', { before });
  if (before.outcome === 'no-image') throw noImage(before, 'Nothing was applied');
  return (session.baseline = baselineOf(before));
}

async function judge(session: Session, baseline: Baseline, change: AppliedChange): Promise<void> {
  for (const { workload, summary } of change.rollouts.filter(({ state }) => state === 'pending')) {
    const message = `${nameOf(workload)} is verified only as it runs now: ${summary}.`;
    session.onWarning?.({ code: 'verify-pending', message });
  }
  await waitForKubelets(session.kube, session.signal);
  const after = await run(session, 'after');
  const failures = newFailures(baseline, after);
  const ok = failures.length === 0 && after.outcome !== 'no-image';
  record(session, 'after', { ok, after, newFailures: failures });
  if (failures.length > 0) throw brokeNetwork(after, failures, wayBack(session.plan, change));
  if (!ok) throw noImage(after, 'The change could not be verified');
  const skipped = unproven(baseline, after);
  if (skipped[0]) {
    const message = notRepeated(skipped[0], skipped.length);
    session.onWarning?.({ code: 'verify-incomplete', message });
  }
  warnIfBroken(session, after);
}

async function judgeBatch(session: Session, baseline: Baseline, scope: Scope): Promise<void> {
  await waitForKubelets(session.kube, session.signal, scope.nodes);
  const after = await run(session, 'batch', scope);
  const failures = newFailures(baseline, after);
  if (failures.length === 0 && after.outcome !== 'no-image') {
    const senders = sendersIn(after);
    const silent = (scope.nodes ?? []).filter((node) => !senders.has(node));
    if (silent.length > 0) {
      const message = `No probe pod sent a packet from ${listed(silent)}, before or after the change, so the new pods there are not verified.`;
      session.onWarning?.({ code: 'verify-incomplete', message });
    }
    const batches = [...(session.verification.batches ?? []), scope.nodes ?? []];
    return record(session, 'batch', { batches });
  }
  record(session, 'after', { after, newFailures: failures });
  throw failures.length > 0
    ? brokeNetwork(after, failures)
    : noImage(after, 'The change could not be verified');
}

/** With nothing changed, no failure can be new. */
async function lookOnce(session: Session): Promise<void> {
  if (session.onlyChanges) return void (session.verification = { ok: true, newFailures: [] });
  const after = await run(session, 'after');
  record(session, 'after', { ok: after.outcome !== 'no-image', after });
  if (!session.verification.ok) throw noImage(after, 'Nothing was verified');
  warnIfBroken(session, after);
}

function warnIfBroken({ onWarning }: Session, after: ProbeReport): void {
  if (!after.ok) onWarning?.({ code: 'network-was-broken', message: stillBroken(after) });
}

/** Old objects are no proof that the old network is back, so an undo's error also says whether it is. */
async function withUndoChecked(session: Session, error: unknown): Promise<unknown> {
  const { baseline, signal } = session;
  const wasUndone = isNetloomError(error) && error.code === 'rolled-back';
  if (!wasUndone || !baseline || sendersIn(baseline).size === 0 || signal?.aborted) return error;
  let outcome: string;
  try {
    await waitForKubelets(session.kube, signal);
    const undone = await run(session, 'undone');
    record(session, 'undone', { undone });
    outcome = afterUndo(newFailures(baseline, undone));
  } catch (cause) {
    outcome = `The network could not be checked after the undo: ${messageOf(cause)}`;
  }
  const { code, message, hint, cause } = error;
  return new NetloomError(code, `${message}\n${outcome}`, { hint, cause });
}

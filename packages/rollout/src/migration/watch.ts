// The probe's runs during a migration.
import type { Verifier } from '@netloom/addons';
import { NetloomError } from '@netloom/core';
import type { Check, NetworkFacts, Probe, ProbeReport } from '@netloom/probe';
import { runCanary } from '../canary/canary.js';
import type { Drain } from '../nodes/drain.js';
import { baselineOf, newFailures, sendersIn, type Baseline } from '../verified-apply/baseline.js';
import type { Scope } from '../verified-apply/model.js';
import { waitForKubelets } from '../verified-apply/nodes.js';
import { brokeNetwork, noImage, stillBroken } from '../verified-apply/wording.js';
import type { Cni, MigrateOptions } from './model.js';
import type { Pair } from './pair.js';

/** The plan says that these do not hold while two CNIs run. */
const LAPSED: readonly Check['kind'][] = ['network-policy', 'source-address'];

export interface Watch {
  /** For the first run. Returns the kinds of check that fail already. */
  begin(): Promise<string[]>;
  /** For a later one. `nodes` leaves out one whose turn was cut, and `faults` is what `begin` returned. */
  resume(nodes: readonly string[], faults: readonly string[]): Promise<void>;
  /** While both CNIs are installed. */
  checkAll(): Promise<void>;
  /** The node's new pods must be on `cni`, and reach each group of other nodes. */
  checkNode(node: string, cni: Cni, against: readonly (readonly string[])[]): Promise<void>;
  /** Once only `cni` is left. */
  checkEnd(cni: Cni): Promise<void>;
  /** For an apply that replaces a CNI's pods. */
  readonly verifier: Verifier;
}

export function watchNetwork(
  probe: Probe,
  { old, next }: Pair,
  facts: NetworkFacts,
  context: Drain & Pick<MigrateOptions, 'abort' | 'onWarning'>,
): Watch {
  const { kube, signal, onWarning } = context;
  const alone = ({ podCIDRs, traits }: Cni): NetworkFacts => ({ ...facts, podCIDRs, traits });
  const both: NetworkFacts = {
    ...facts,
    podCIDRs: [...old.podCIDRs, ...next.podCIDRs],
    traits: { ports: [old, next].flatMap(({ traits }) => traits.ports ?? []) },
  };
  let baseline: Baseline = baselineOf({ checks: [] });
  let faults: readonly string[] = [];

  async function takeBaseline(network: NetworkFacts, scope: Scope): Promise<ProbeReport> {
    const report = await probe.run({ network, ...scope, proveImage: true });
    if (report.outcome === 'no-image') throw noImage(report, 'Nothing was changed');
    baseline = baselineOf(report);
    return report;
  }

  /**
   * What an earlier run broke is in a later run's baseline, and must not pass for the former state.
   * Only the way back is held against the baseline alone, since it may lead out of a broken network.
   */
  async function judge(
    network: NetworkFacts,
    scope: Scope,
    counts: (check: Check) => boolean,
    isWayBack = false,
  ): Promise<ProbeReport> {
    await waitForKubelets(kube, signal, scope.nodes);
    const report = await probe.run({ network, ...scope });
    const worse = new Set(newFailures(baseline, report));
    const isOurs = ({ kind, status }: Check): boolean =>
      !isWayBack && status === 'failed' && !faults.includes(kind);
    const failures = report.checks.filter((one) => counts(one) && (worse.has(one) || isOurs(one)));
    if (failures.length > 0) throw brokeNetwork(report, failures);
    // No failure is no proof, where no packet was sent.
    if (!sentPackets(report)) throw new NetloomError('verify-failed', stillBroken(report));
    return report;
  }
  const holds = ({ kind }: Check): boolean => !LAPSED.includes(kind);

  return {
    async begin() {
      const report = await takeBaseline(alone(old), {});
      if (!report.nodes.some((node) => reachesOthers(report, node))) {
        const why = sentPackets(report)
          ? 'No pod can reach a pod on another node.'
          : stillBroken(report);
        throw new NetloomError('verify-failed', `Nothing was changed. ${why}`, {
          hint: 'A migration needs a network that works. See `netloom verify`, or switch with `apply --allow-switch`.',
        });
      }
      const failed = report.checks.filter(({ status }) => status === 'failed');
      return (faults = [...new Set(failed.map(({ kind }) => kind))]);
    },
    async resume(nodes, known) {
      faults = known;
      await takeBaseline(both, { nodes });
    },
    checkAll: async () => void (await judge(both, { servers: 'add' }, holds)),
    async checkNode(node, cni, against) {
      const { podCIDRs, traits } = cni;
      const isWayBack = cni === old;
      const { mtuOption, mtuOptionIncludesTunnel, tunnelOverhead, ports } = traits;
      const network = {
        ...facts,
        podCIDRs,
        traits: { mtuOption, mtuOptionIncludesTunnel, tunnelOverhead, ports },
      };
      const counts = (check: Check): boolean =>
        holds(check) && (check.kind !== 'pod-range' || check.from === node);
      const scope = { nodes: [node], against, servers: 'replace' } as const;
      const report = await judge(network, scope, counts, isWayBack);
      // The other nodes' packets, and faults that were there before, prove nothing of this one.
      if (isWayBack ? sendersIn(report).has(node) : reachesOthers(report, node)) return;
      const message = `No packet from a pod on ${node} has arrived, so the node is not verified.`;
      throw new NetloomError('verify-failed', message, { hint: 'See `netloom verify`.' });
    },
    async checkEnd(cni) {
      const report = await judge(alone(cni), { servers: 'add' }, () => true);
      if (!report.ok) onWarning?.({ code: 'network-was-broken', message: stillBroken(report) });
    },
    verifier: {
      checkPlan: () => undefined,
      before: async () => undefined,
      after: async () => undefined,
      canary: (nodes) =>
        runCanary(
          {
            ...context,
            signal: nodes.signal,
            first: 1,
            verify: async (batch, against) =>
              void (await judge(
                both,
                { nodes: batch, against, servers: 'add' },
                holds,
                context.abort,
              )),
          },
          nodes,
        ),
    },
  };
}

/** The only node has no other to reach. */
function reachesOthers({ checks, nodes }: ProbeReport, node: string): boolean {
  return checks.some(
    ({ kind, from, to, status }) =>
      kind === 'pod-to-pod' &&
      from === node &&
      status === 'ok' &&
      (to !== node || nodes.length === 1),
  );
}

function sentPackets({ outcome }: ProbeReport): boolean {
  return outcome === 'passed' || outcome === 'failed';
}

import { listed } from '@netloom/io/names';
import { diagnose } from '../diagnosis/diagnose.js';
import { imageHint } from '../diagnosis/wording.js';
import { unique } from '../model/collections.js';
import { judged, type JudgedCheck } from '../model/plan.js';
import type { NetworkFacts, ProbeFinding, ProbeReport } from '../model/types.js';
import type { Layout } from '../plan/layout.js';
import type { Problem } from '../pods/state.js';

export interface Evidence {
  readonly image: string;
  /** By node: why one of its pods did not do its job. */
  readonly problems: ReadonlyMap<string, Problem>;
  /** All but those of the kind `pod-start`. */
  readonly checks: readonly JudgedCheck[];
  readonly network: NetworkFacts;
}

export function buildReport(layout: Layout, evidence: Evidence): ProbeReport {
  const { problems, network } = evidence;
  const start = (name: string) => ({ kind: 'pod-start', from: name, to: name }) as const;
  const skippedNodes = layout.unfit.map(({ name, unfit = '' }) => ({ name, reason: unfit }));
  const nodes = layout.nodes.map(({ name }) => name).sort();
  const checks = [
    ...nodes.map((name) => {
      const reason = problems.get(name)?.reason;
      return judged(start(name), reason ? { status: 'failed', reason } : { status: 'ok' });
    }),
    ...skippedNodes.map(({ name, reason }) => judged(start(name), { status: 'skipped', reason })),
    ...evidence.checks,
  ];
  const outcome = outcomeOf(nodes, checks, problems);
  const findings =
    outcome === 'no-nodes'
      ? [noNodes(skippedNodes)]
      : diagnose(checks, layout.nodes, network.traits).map((finding) =>
          finding.kind === 'pod-start' ? explainStart(finding, outcome, evidence) : finding,
        );
  return {
    ok: outcome === 'passed',
    outcome,
    nodes,
    skippedNodes,
    checks: checks.map(({ via, ...check }) => check),
    findings,
    suspects: unique(findings.flatMap(({ suspects }) => suspects)).sort(),
  };
}

function outcomeOf(
  nodes: readonly string[],
  checks: readonly JudgedCheck[],
  problems: Evidence['problems'],
): ProbeReport['outcome'] {
  if (nodes.length === 0) return 'no-nodes';
  if (!checks.some(({ family, status }) => family && status !== 'skipped')) {
    return [...problems.values()].some(({ isImage }) => isImage) ? 'no-image' : 'no-pods';
  }
  return checks.some(({ status }) => status === 'failed') ? 'failed' : 'passed';
}

function noNodes(skipped: ProbeReport['skippedNodes']): ProbeFinding {
  const causes = listed(skipped.map(({ name, reason }) => `${name} (${reason})`));
  return {
    kind: 'pod-start',
    scope: 'everywhere',
    message: causes ? `No node can run the probe: ${causes}.` : 'There is no node to verify.',
    hint: 'It needs a Linux node that is Ready. A node stays NotReady until its network plugin runs.',
    suspects: [],
  };
}

function explainStart(
  finding: ProbeFinding,
  outcome: ProbeReport['outcome'],
  { image, problems }: Evidence,
): ProbeFinding {
  const hint = [...problems.values()].some(({ isImage }) => isImage)
    ? imageHint(image)
    : "Check the kubelet and the provider's pod there.";
  // An image that runs nowhere is no fault of a node's, even of the only one.
  return { ...finding, hint, ...(outcome === 'no-image' && { suspects: [] }) };
}

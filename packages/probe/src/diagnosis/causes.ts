import { listed } from '@netloom/io/names';
import { groupBy, unique } from '../model/collections.js';
import type { JudgedCheck } from '../model/plan.js';
import type { CheckKind, ProbeFinding } from '../model/types.js';
import { NOT_ENFORCED, SOURCE_LOST } from '../results/judge.js';
import { locate, suspectsOf } from './locate.js';
import { scopeOf, where } from './wording.js';

/** Checks of one kind that fail for one cause. */
export interface Cause extends Pick<ProbeFinding, 'kind' | 'scope' | 'suspects'> {
  readonly place: string;
  readonly checks: readonly JudgedCheck[];
  /** An earlier cause may account for it. */
  readonly isDoubtful?: boolean;
}

/** What else has to work for a kind of traffic to pass. */
const RESTS_ON: Partial<Record<CheckKind, readonly CheckKind[]>> = {
  'pod-to-pod': ['pod-to-pod'],
  'pod-to-node': ['pod-start', 'pod-to-pod'],
  'node-to-pod': ['pod-to-pod', 'pod-to-node'],
  'cluster-ip': ['pod-to-pod'],
  'node-port': ['pod-start', 'pod-to-pod', 'pod-to-node', 'node-to-pod', 'cluster-ip', 'node-port'],
  'api-service': ['pod-to-pod', 'pod-to-node', 'cluster-ip'],
  dns: ['pod-to-pod', 'cluster-ip'],
};

export const isFailed = ({ status }: JudgedCheck): boolean => status === 'failed';
const says = (check: JudgedCheck, words: string): boolean => check.reason?.includes(words) === true;

/** For the checks of one family. It works from the plainest traffic up to what is built on it. */
export function findCauses(
  checks: readonly JudgedCheck[],
  zones: ReadonlyMap<string, string>,
  known: readonly Cause[],
): Cause[] {
  const byKind = groupBy(checks, ({ kind }) => kind);
  const ofKind = (kind: CheckKind): JudgedCheck[] => byKind.get(kind) ?? [];
  const causes: Cause[] = [];
  const damageBelow = (kind: CheckKind): Damage =>
    damageOf([...known, ...causes].filter((cause) => RESTS_ON[kind]?.includes(cause.kind)));

  function unexplained(kind: CheckKind, own = ofKind(kind)): JudgedCheck[] {
    const { explains } = damageBelow(kind);
    return own.filter((check) => !isFailed(check) || !explains(check));
  }

  function onPaths(kind: CheckKind, own: readonly JudgedCheck[]): Cause[] {
    const paths = own.map((check) => ({ ...check, ok: !isFailed(check) }));
    return locate(paths, zones).map((fault) => ({
      kind,
      scope: scopeOf(fault.place),
      suspects: suspectsOf(fault, zones),
      place: where(fault.place, fault.paths),
      checks: fault.paths,
    }));
  }

  /** Where the server runs is unknown, so any broken path from the client may be the cause. */
  function onClients(kind: CheckKind): Cause[] {
    const { isTotal, isBad, isTouched } = damageBelow(kind);
    if (isTotal) return [];
    const sure = ofKind(kind).filter((check) => !isFailed(check) || !isTouched(check.from));
    if (sure.some(isFailed)) return onNodes(kind, sure, 'from');
    const rest = ofKind(kind).filter((check) => !isBad(check.from));
    const doubtful = onNodes(kind, rest, 'from', zones.size);
    return doubtful.map((cause) => ({ ...cause, suspects: [], isDoubtful: true }));
  }

  // These two prove their own fault only by an answer. Silence is a dead path of the plainer kind.
  const sources = groupBy(
    ofKind('source-address'),
    (one) => !isFailed(one) || says(one, SOURCE_LOST),
  );
  const policies = groupBy(
    ofKind('network-policy'),
    (one) => !isFailed(one) || says(one, NOT_ENFORCED),
  );
  const silent = (kind: CheckKind, own: JudgedCheck[] = []): Cause[] =>
    onNodes(kind, unexplained(kind, own), 'to', zones.size);

  causes.push(...onPaths('pod-to-pod', ofKind('pod-to-pod')));
  causes.push(...silent('pod-to-pod', policies.get(false)));
  causes.push(...onPaths('large-packets', ofKind('large-packets')));
  for (const kind of ['pod-to-node', 'node-to-pod', 'cluster-ip', 'node-port'] as const) {
    causes.push(...onPaths(kind, unexplained(kind)));
  }
  causes.push(...silent('node-port', sources.get(false)));
  return [
    ...causes,
    ...onClients('api-service'),
    ...onClients('dns'),
    ...onPaths('source-address', sources.get(true) ?? []),
    ...onNodes('network-policy', policies.get(true) ?? [], 'to'),
  ];
}

interface Damage {
  readonly isTotal: boolean;
  isBad(node: string): boolean;
  isTouched(node: string): boolean;
  explains(check: JudgedCheck): boolean;
}

/** The paths that these causes break. A sample leaves some untried, which are no better than the rest. */
function damageOf(causes: readonly Cause[]): Damage {
  const failed = causes.flatMap(({ checks }) => checks);
  const pairs = new Set(failed.flatMap(({ from, to }) => [`${from} ${to}`, `${to} ${from}`]));
  const touched = new Set(failed.flatMap(({ from, to }) => [from, to]));
  const wide = causes.filter(({ scope }) => scope !== 'pair');
  const bad = new Set(wide.flatMap(({ suspects }) => suspects));
  const isTotal = wide.some(({ scope }) => scope === 'everywhere');
  return {
    isTotal,
    isBad: (node: string): boolean => bad.has(node),
    isTouched: (node: string): boolean => touched.has(node),
    explains: ({ from, to, via = to }: JudgedCheck): boolean =>
      isTotal ||
      [from, to, via].some((node) => bad.has(node)) ||
      pairs.has(`${from} ${to}`) ||
      pairs.has(`${to} ${via}`),
  };
}

/** For checks that depend on one node, which is at this `end`. `total` is how many were tried. */
export function onNodes(
  kind: CheckKind,
  checks: readonly JudgedCheck[],
  end: 'from' | 'to',
  total = unique(checks.map((check) => check[end])).length,
): Cause[] {
  const failed = checks.filter(isFailed);
  const nodes = unique(failed.map((check) => check[end])).sort();
  if (nodes.length === 0) return [];
  return nodes.length === total && total > 1
    ? [{ kind, scope: 'everywhere', suspects: [], place: 'on every node', checks: failed }]
    : [{ kind, scope: 'node', suspects: nodes, place: `on ${listed(nodes)}`, checks: failed }];
}

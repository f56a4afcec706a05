import type { Plan, Verifier } from '@netloom/addons';
import { NetloomError } from '@netloom/core';
import type { Check, ProbeReport } from '@netloom/probe';

export type AppliedChange = Parameters<Verifier['after']>[0];

const MOST_FINDINGS = 5;
const MOST_CHECKS = 5;

const checksText = (amount: number): string => `${amount} ${amount === 1 ? 'check' : 'checks'}`;

export const nameOf = ({
  kind,
  namespace,
  name,
}: AppliedChange['rollouts'][number]['workload']): string => `${kind} ${namespace}/${name}`;

function describe({ kind, family, from, to, reason }: Check): string {
  const where = family ? `over IPv${family} from ${from} to ${to}` : `on ${from}`;
  return `${kind} ${where}: ${reason ?? 'its probe pods gave no result'}`;
}

export function notRepeated(first: Check, amount: number): string {
  return `${checksText(amount)} that passed before the change could not be made after it, such as ${describe(first)}. Try again with \`netloom verify\`.`;
}

/** The probe's diagnosis where it is about these checks, and then the first few of them. */
export function brokeNetwork(
  { findings }: ProbeReport,
  failures: readonly Check[],
  hint?: string,
): NetloomError {
  const causes = findings.filter(({ kind }) => failures.some((check) => check.kind === kind));
  const lines = [
    `The change broke the network: ${checksText(failures.length)} failed that did not before.`,
    ...causes
      .slice(0, MOST_FINDINGS)
      .flatMap((cause) => [`  ${cause.message}`, ...(cause.hint ? [`    ${cause.hint}`] : [])]),
    ...failures.slice(0, MOST_CHECKS).map((check) => `  - ${describe(check)}`),
    ...(failures.length > MOST_CHECKS ? [`  - and ${failures.length - MOST_CHECKS} more`] : []),
  ];
  return new NetloomError('verify-failed', lines.join('\n'), { hint });
}

export function wayBack(plan: Plan | undefined, { addons }: AppliedChange): string {
  // Removing the new CNI would not bring back the one that it replaced.
  if (plan?.addons.some(({ action }) => action === 'remove'))
    return 'The change is applied. To go back, apply the earlier file, with --allow-switch if it has another CNI.';
  const commands = addons.flatMap(({ name, undo }) => {
    if (undo === undefined) return [];
    return undo === 'remove'
      ? `\`netloom remove ${name}\``
      : `\`netloom rollback ${name} --to ${undo}\``;
  });
  return commands.length > 0
    ? `The change is applied. Apply a fix, or go back with ${commands.join(' and ')}.`
    : 'The change is applied, and no earlier release differs from it. Apply a fix, and check it with `netloom verify`.';
}

export function noImage({ findings }: ProbeReport, outcome: string): NetloomError {
  const [finding] = findings;
  const message = `${outcome}: the probe's image does not run. ${finding?.message ?? ''}`;
  return new NetloomError('probe-image', message.trimEnd(), { hint: finding?.hint });
}

/** For what is wrong after a change that is not to blame for it. */
export function stillBroken({ outcome, findings }: ProbeReport): string {
  const title =
    outcome === 'failed'
      ? 'The network has faults, but this change broke nothing that worked before.'
      : 'No packet could be sent, so the network is not verified.';
  return [title, ...findings.slice(0, MOST_FINDINGS).map(({ message }) => message)].join(' ');
}

export function afterUndo(failures: readonly Check[]): string {
  return failures.length === 0
    ? 'The network is as it was before the change.'
    : `After the undo, ${checksText(failures.length)} still failed that did not before the change. See \`netloom verify\`.`;
}

export function neverRuns(workloads: readonly string[]): NetloomError {
  return new NetloomError(
    'verify-on-delete',
    `Nothing was applied. The pods of ${workloads.join(' and ')} change only when they are deleted (OnDelete), so --verify would test the old ones.`,
    {
      hint: "Pass --canary 1, which replaces a DaemonSet's pods node by node. Or apply without --verify, replace the pods, and run `netloom verify`.",
    },
  );
}

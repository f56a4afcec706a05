import { suggest } from '@netloom/core';
import { distinctBy } from './collections.js';
import type { Blocker, Consent, Notice } from './types.js';

/** A warning or a blocker. Consents are applied last, in one place. */
export interface PlanIssue extends Blocker {
  readonly blocks: boolean;
}

export function warning(code: string, addon: string | undefined, message: string): PlanIssue {
  return { code, addon, message, blocks: false };
}

export function refusal(code: string, addon: string, message: string): PlanIssue {
  return { code, addon, message, blocks: true };
}

export function danger(consent: Consent, code: string, addon: string, message: string): PlanIssue {
  return { code, addon, message, blocks: true, consent };
}

/** A danger that was allowed is still shown, as a warning. */
export function applyConsents(
  issues: readonly PlanIssue[],
  allowed: readonly Consent[],
  allowedCodes: readonly string[] = [],
): { warnings: Notice[]; blockers: Blocker[] } {
  const distinct = distinctBy(
    [...issues, ...allowedCodes.flatMap((code) => checkAllowedCode(code, issues))],
    ({ addon, message }) => `${addon} ${message}`,
  );
  const stops = ({ blocks, consent, code }: PlanIssue): boolean =>
    blocks && !(consent && (allowed.includes(consent) || allowedCodes.includes(code)));
  return {
    warnings: distinct
      .filter((issue) => !stops(issue))
      .map(({ blocks, consent, ...notice }) => notice),
    blockers: distinct.filter(stops).map(({ blocks, ...blocker }) => blocker),
  };
}

/** A code that lifts nothing is a typo, or a consent left in a script, where it would pass a later change. */
function checkAllowedCode(code: string, issues: readonly PlanIssue[]): PlanIssue[] {
  const named = issues.filter((issue) => issue.code === code);
  const dangers = issues.filter(({ blocks, consent }) => blocks && consent);
  if (named.some((issue) => dangers.includes(issue))) return [];
  const unused = (why: string): PlanIssue[] => [
    warning('allow-unused', undefined, `--allow ${code} has no effect: ${why}`),
  ];
  if (named.some(({ blocks }) => blocks)) return unused('no flag can override that blocker.');
  if (named.length > 0) return unused('that finding is only a warning.');
  const codes = [...new Set(dangers.map((issue) => issue.code))];
  const meant = suggest(code, codes);
  const advice = dangers.some(({ consent }) => consent === code)
    ? ` Did you mean --allow-${code}?`
    : meant
      ? ` Did you mean ${meant}?`
      : codes.length > 0
        ? ` Its codes are ${codes.join(', ')}.`
        : '';
  return unused(`this plan has no blocker with that code.${advice}`);
}

import { NetloomError } from '@netloom/core';
import type { Plan } from '../model/types.js';
import type { Facts, SavedPlan } from './format.js';
import { describePlan, type SavedPlanOptions } from './save.js';

const LISTED = 20;

/**
 * Returns only if `plan`, made just now, is the saved one. Otherwise it throws
 * `saved-plan-other-cluster`, or `saved-plan-stale` with what has moved.
 */
export async function checkSavedPlan(
  plan: Plan,
  saved: SavedPlan,
  options: SavedPlanOptions = {},
): Promise<void> {
  const now = await describePlan(plan, options);
  if (now.cluster !== saved.cluster) {
    throw new NetloomError(
      'saved-plan-other-cluster',
      `The saved plan of ${saved.plan.source} was made for another cluster. Nothing was written.`,
      { hint: 'Check the kubeconfig and its context, or save a plan for this cluster.' },
    );
  }
  const moved = [
    ...section('Flags', inFlags(saved, now)),
    ...section('Plugins', inPlugins(saved, now)),
    ...section('Inputs', inInputs(saved, now)),
    ...section('Cluster', inCluster(saved, now)),
  ];
  if (moved.length === 0 && now.plan.digest === saved.plan.digest) return;
  const causes = moved.length > 0 ? moved : [UNEXPLAINED];
  throw new NetloomError(
    'saved-plan-stale',
    ['The saved plan is out of date, and nothing was written.', ...causes].join('\n'),
    { hint: 'Save a new plan, review it, and apply that with the same flags.' },
  );
}

const UNEXPLAINED =
  "The objects are the same, but the apply would differ: in a manifest's text, the managers of a field, an add-on's annotation or CA, or the Nodes to mark.";

function section(title: string, findings: readonly string[]): string[] {
  const more = findings.length > LISTED ? [`and ${findings.length - LISTED} more`] : [];
  return [...findings.slice(0, LISTED), ...more].map((finding) => `${title}: ${finding}.`);
}

function onlyIn(list: readonly string[], other: readonly string[]): string[] {
  return list.filter((item) => !other.includes(item));
}

function differing(before: Facts, after: Facts): { name: string; was?: string; is?: string }[] {
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...next.keys()])]
    .map((name) => ({ name, was: old.get(name), is: next.get(name) }))
    .filter(({ was, is }) => was !== is);
}

/** The key of the secrets' digests moves with the releases, and then they cannot be compared. */
function changedSecrets(
  saved: SavedPlan,
  now: SavedPlan,
  field: 'secretInputs' | 'outside',
): string[] {
  if (differing(saved.releases, now.releases).length > 0) return [];
  return differing(saved[field], now[field])
    .filter(({ was, is }) => was && is)
    .map(({ name }) => name);
}

function inFlags(saved: SavedPlan, now: SavedPlan): string[] {
  return [
    ...onlyIn(saved.flags, now.flags).map((flag) => `the plan had ${flag}, and this run does not`),
    ...onlyIn(now.flags, saved.flags).map((flag) => `this run has ${flag}, and the plan did not`),
  ];
}

function inPlugins(saved: SavedPlan, now: SavedPlan): string[] {
  return differing(saved.plugins, now.plugins).map(
    ({ name, was = 'not used', is = 'not used' }) => `${name} was ${was}, and is now ${is}`,
  );
}

function inInputs(saved: SavedPlan, now: SavedPlan): string[] {
  const [before, after] = [saved.plan.source, now.plan.source];
  const objects = differing(saved.inputs, now.inputs);
  const names = objects.map(({ name }) => name);
  return [
    ...(before === after ? [] : [`the source was ${before}, and is now ${after}`]),
    ...objects.map(({ name, was, is }) => {
      if (was && is) return `the file and its plugins now render ${name} differently`;
      return `${name} is ${is ? 'new' : 'no longer rendered'}`;
    }),
    ...onlyIn(changedSecrets(saved, now, 'secretInputs'), names).map(
      (name) => `a secret value in ${name} has changed`,
    ),
  ];
}

function inCluster(saved: SavedPlan, now: SavedPlan): string[] {
  const [before, after] = [saved.plan.kubernetesVersion, now.plan.kubernetesVersion];
  const sameRequest = inFlags(saved, now).length + inInputs(saved, now).length === 0;
  // An object may come into a plan, or leave it, and be as it was.
  const cameOrWent = (name: string): boolean =>
    name in saved.inputs === name in now.inputs && (name in now.inputs || sameRequest);
  return [
    ...(before === after ? [] : [`Kubernetes was ${before}, and is now ${after}`]),
    ...differing(saved.releases, now.releases).map(
      ({ name }) => `${name} has been applied since, perhaps with this same plan`,
    ),
    ...differing(saved.live, now.live).flatMap(({ name, was, is }) => {
      if (was && is) return `${name} has changed`;
      return cameOrWent(name) ? `${name} ${is ? 'has appeared' : 'is gone'}` : [];
    }),
    ...changedSecrets(saved, now, 'outside').map((name) => `${name}, which pods read, has changed`),
    ...onlyIn(now.allowed, saved.allowed).map(
      (finding) => `an --allow flag would override a new blocker: ${finding.replace(/\.$/, '')}`,
    ),
  ];
}

import { describe, NAMESPACE, typeOf } from '../objects/identity.js';
import { stampOf, withPodMetadata } from '../objects/pod-template.js';
import { agrees } from '../records/annotation.js';
import { all } from '../session.js';
import type { Restart } from '../types.js';
import { checkObject, type CheckContext } from './check.js';
import { holderFinder } from './ownership.js';
import { refusal, type Remark } from './remarks.js';
import {
  changedAmong,
  findBystanders,
  findChangedConfigs,
  findDependant,
  findMissingConfigs,
  isWorkload,
  restartOf,
  type ChangedConfigs,
} from './restarts.js';
import { kopsPruneRules, planRetirements, type RetireContext } from './retire.js';
import { findSettled } from './settled.js';
import type { Retirement, Step } from './step.js';
import { annotationOf, type Survey } from './survey.js';
import type { Target } from './targets.js';
import { isFromClusterFile, type Wanted } from './wanted.js';

/** One add-on's objects, set against the cluster's. */
export interface Comparison {
  readonly wanted: Wanted;
  /** True if there is no record, or another tool has written since it was made. */
  readonly adopting: boolean;
  readonly steps: readonly Step[];
  readonly retirements: readonly Retirement[];
  readonly restarts: readonly Restart[];
  readonly remarks: readonly Remark[];
}

export interface Subject {
  readonly wanted: Wanted;
  readonly targets: readonly Target[];
}

/** Compares all add-ons together, since one may use, or take over, an object of another. `leaving` are being removed. */
export async function compareAddons(
  survey: Survey,
  subjects: readonly Subject[],
  leaving: readonly string[] = [],
): Promise<{ comparisons: Comparison[]; context: RetireContext; remarks: Remark[] }> {
  const planned = new Set([...subjects.map(({ wanted }) => wanted.spec.name), ...leaving]);
  const targets = subjects.flatMap((subject) => subject.targets);
  const context = {
    survey,
    holderOf: holderFinder(survey, planned),
    wanted: new Set(targets.map(({ key }) => key)),
    dependantOf: (key: string) => findDependant(targets, key),
  };
  const [settled, retired] = await Promise.all([
    findSettled(survey, targets),
    all(
      subjects.map(({ wanted }) =>
        planRetirements(context, wanted.spec.name, pruneRulesOf(survey, wanted)),
      ),
    ),
    // In the same round trip as the lists, which spares one for each later step.
    all(subjects.flatMap(boundToBeRead).map(({ address }) => survey.read(address))),
  ]);
  const unsettled = new Map(
    targets.filter(({ key }) => !settled.has(key)).map((target) => [target.key, target]),
  );
  const { steps, changed } = await checkTargets(
    { ...context, unsettled },
    targets,
    retired.flatMap(({ retirements }) => retirements),
  );

  const comparisons = subjects.map(({ wanted, targets }, index): Comparison => {
    const own = targets.flatMap((target) => steps.get(target) ?? []);
    const { retirements = [], remarks = [] } = retired[index] ?? {};
    return {
      wanted,
      adopting: isAdopting(survey, wanted),
      steps: own,
      retirements,
      restarts: own.flatMap((step) => restartOf(step, changed)),
      remarks: [...remarks, ...own.flatMap((step) => step.remarks)],
    };
  });
  const missing = await findMissingConfigs(survey, [...steps.values()], context.wanted);
  return {
    comparisons,
    context,
    remarks: [...findClashes(targets), ...findBystanders(survey, planned, changed), ...missing],
  };
}

/** The objects that the source changes, and the workloads that use them. Guards are shown all. */
function boundToBeRead({ wanted, targets }: Subject): Target[] {
  const known = targets.filter(({ recorded, served }) => recorded && served === 'now');
  const changed = new Set(
    known.filter(({ item, recorded }) => item.digest !== recorded?.digest).map(({ key }) => key),
  );
  if (wanted.definition && changed.size > 0) return known;
  return known.filter(({ key, item }) =>
    [key, ...(item.uses ?? [])].some((one) => changed.has(one)),
  );
}

function isAdopting(survey: Survey, { spec }: Wanted): boolean {
  const head = survey.heads.get(spec.name);
  if (!head) return true;
  const annotation = annotationOf(survey, head.spec);
  const isOurs = /^(cluster|channel):/.test(annotation?.channel ?? '');
  return !head.debts && annotation?.broken === false && !isOurs && !agrees(annotation, head.spec);
}

function pruneRulesOf(survey: Survey, wanted: Wanted): Wanted['prune'] {
  const fromKops =
    isFromClusterFile(wanted.spec) &&
    isAdopting(survey, wanted) &&
    annotationOf(survey, wanted.spec);
  return fromKops ? kopsPruneRules(wanted.spec.name) : wanted.prune;
}

/** Workloads come last, as their stamps depend on which ConfigMaps and Secrets change. */
async function checkTargets(
  context: CheckContext,
  targets: readonly Target[],
  retirements: readonly Retirement[],
): Promise<{ steps: Map<Target, Step>; changed: ChangedConfigs }> {
  const claimants = new Map(targets.toReversed().map((target) => [target.key, target]));
  const needsCheck = (target: Target): boolean =>
    context.unsettled.has(target.key) && claimants.get(target.key) === target;
  const asRecorded = (target: Target): Step => ({
    target,
    action: 'none',
    fields: [],
    remarks: [],
    fingerprint: target.recorded?.fingerprint,
  });

  const others = await all(
    targets
      .filter(({ item }) => !isWorkload(item.object))
      .map(async (target) =>
        needsCheck(target) ? checkObject(context, target) : asRecorded(target),
      ),
  );
  const changed = findChangedConfigs(others, retirements);
  const workloads = await all(
    targets
      .filter(({ item }) => isWorkload(item.object))
      .map(async (target) => {
        const restart = changedAmong(target.item.uses, changed).length > 0;
        const owed = context.survey.heads.get(target.addon)?.debts?.stamps[target.key] ?? 0;
        if (!needsCheck(target) && !restart && !owed) return asRecorded(target);
        return checkObject(context, target, (body, live) =>
          withPodMetadata(body, live, Math.max(owed, stampOf(live) + Number(restart))),
        );
      }),
  );
  return { steps: new Map([...others, ...workloads].map((step) => [step.target, step])), changed };
}

/** Two add-ons may share a Namespace, which the first then manages, and nothing else. */
function findClashes(targets: readonly Target[]): Remark[] {
  const first = new Map(targets.toReversed().map((target) => [target.key, target]));
  return targets
    .filter(
      (target) => first.get(target.key) !== target && typeOf(target.item.object) !== NAMESPACE,
    )
    .map(({ key, addon, item }) =>
      refusal(
        'object-clash',
        addon,
        `${describe(item.object)} is also in the add-on ${first.get(key)?.addon}. Keep it in one place.`,
      ),
    );
}

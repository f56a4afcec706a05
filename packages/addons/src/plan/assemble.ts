import type { Registry } from '@netloom/core';
import { surplusRecords } from '../records/store.js';
import { all } from '../session.js';
import type { AddonPlan, Consent, Plan } from '../types.js';
import { isNetworking, planAddon } from './addon.js';
import { findCnis } from './cnis.js';
import { compareAddons, type Subject } from './compare.js';
import { refusal, warning, weigh, type Remark } from './remarks.js';
import { planDeparture, type Departure } from './removal.js';
import { isWorkload } from './restarts.js';
import type { Survey } from './survey.js';
import { resolveTargets } from './targets.js';
import type { Wanted } from './wanted.js';
import { withWork } from './work.js';

/** What a planner wants of the cluster. Apply, rollback and remove differ only in this. */
export interface Intent {
  readonly source: string;
  readonly registry: Registry;
  readonly allow: readonly Consent[];
  readonly wanted?: readonly Wanted[];
  readonly departures?: readonly Departure[];
  /** A selected CNI that has no add-on, and still excludes all others. */
  readonly provider?: string;
  /** Shown, unless a switch removes them. */
  readonly leftovers?: readonly AddonPlan[];
  readonly defaults?: Plan['defaults'];
  readonly remarks?: readonly Remark[];
}

export async function assemblePlan(survey: Survey, intent: Intent): Promise<Plan> {
  const { wanted = [], registry } = intent;
  const targets = await resolveTargets(survey, wanted);
  const subjects = wanted.map((addon, index) => ({ wanted: addon, targets: targets[index] ?? [] }));
  const switches = await findSwitches(survey, subjects, intent);
  const departures = [
    ...new Map(
      [...(intent.departures ?? []), ...switches.departures].map((one) => [one.name, one]),
    ).values(),
  ];

  const { comparisons, context, remarks } = await compareAddons(
    survey,
    subjects,
    departures.map(({ name }) => name),
  );
  const [addons, removals] = await Promise.all([
    all(comparisons.map((comparison) => planAddon(context, comparison))),
    all(departures.map((departure) => planDeparture(context, departure))),
  ]);
  const work = {
    addons: addons.flatMap((addon) => addon.work ?? []),
    removals: removals.map((removal) => removal.work),
    workloads: targets
      .flat()
      .map(({ item }) => item.object)
      .filter(isWorkload),
    records: survey.records,
    registry,
  };
  const surplus = surplusRecords(survey.records).length;
  const plan: Plan = {
    source: intent.source,
    kubernetesVersion: survey.kubernetesVersion,
    changed: work.addons.length + work.removals.length + surplus > 0,
    addons: [
      ...[...addons, ...removals].map((addon) => addon.plan),
      ...(intent.leftovers ?? []).filter(
        ({ name }) => !departures.some((departure) => departure.name === name),
      ),
    ],
    defaults: intent.defaults ?? [],
    ...weigh(
      [
        ...(intent.remarks ?? []),
        ...brokenAnnotations(survey),
        ...(surplus > 0
          ? [
              warning(
                'surplus-records',
                undefined,
                'An interrupted apply left spare release records, which the next apply deletes.',
              ),
            ]
          : []),
        ...switches.remarks,
        ...remarks,
        ...[...addons, ...removals].flatMap((addon) => addon.remarks),
      ],
      intent.allow,
    ),
  };
  return withWork(plan, work);
}

export function brokenAnnotations({ annotations }: Survey): Remark[] {
  return annotations
    .filter(({ broken }) => broken)
    .map(({ name, namespace }) =>
      warning(
        'annotation-broken',
        name,
        `Its annotation on the Namespace ${namespace} is not a JSON object, and counts as absent. Applying the add-on rewrites it.`,
      ),
    );
}

async function findSwitches(
  survey: Survey,
  subjects: readonly Subject[],
  { provider, registry }: Intent,
): Promise<{ departures: Departure[]; remarks: Remark[] }> {
  const flags = await all(subjects.map(({ wanted }) => isNetworking(survey, wanted)));
  const names = subjects.map(({ wanted }) => wanted.spec.name);
  const cnis = names.filter((_, index) => flags[index]);
  const successor = cnis[0] ?? provider;
  if (!successor) return { departures: [], remarks: [] };

  const installed = await findCnis(
    survey,
    registry,
    new Set(subjects.flatMap(({ targets }) => targets.map(({ key }) => key))),
  );
  return {
    departures: installed
      .filter(({ name }) => !names.includes(name))
      .map((cni) => ({ ...cni, successor, reason: `${successor} takes its place` })),
    remarks: provider
      ? []
      : cnis
          .slice(1)
          .map((name) =>
            refusal(
              'second-cni',
              name,
              `The channel holds both ${successor} and ${name}, and a cluster runs one CNI. Remove one.`,
            ),
          ),
  };
}

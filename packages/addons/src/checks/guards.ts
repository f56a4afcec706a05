import {
  messageOf,
  NetloomError,
  type AddonDefinition,
  type AddonFacts,
  type GuardFinding,
} from '@netloom/core';
import type { PlanContext } from '../cluster-state/context.js';
import type { Comparison } from '../model/comparison.js';
import { danger, refusal, warning, type PlanIssue } from '../model/issues.js';
import { all } from '../model/session.js';
import { describe } from '../objects/identity.js';
import { imagesOf, isWorkload } from '../objects/pod-template.js';
import { checkAssumedEndpoint } from './api-endpoint.js';
import { checkDroppedTraffic } from './dropped-traffic.js';
import { readGuardInputs, type GuardInputs } from './guard-inputs.js';
import { checkPodRanges, ignoresNodes } from './pod-ranges.js';

export interface GuardReport {
  /** The upstream version that the live images show. */
  readonly liveVersion?: string;
  readonly issues: readonly PlanIssue[];
}

/** What a change would do to a running network. */
export async function runGuards(
  context: PlanContext,
  comparison: Comparison,
  networking: boolean,
): Promise<GuardReport> {
  const { cluster, cache } = context;
  const { desired, adopting } = comparison;
  const { definition, spec } = desired;
  const { name } = spec;
  const head = cluster.heads.get(name);
  const recorded = head?.spec;
  const takesOver =
    adopting ||
    (desired.rollbackTo === undefined && (recorded?.found || recorded?.source !== spec.source));
  const images = takesOver && (networking || definition) ? findImageChanges(comparison) : [];
  if (!definition) return { issues: images };

  const inputs = await readGuardInputs(context, comparison, definition);
  const { before, after, findings } = consult(definition, inputs, comparison);
  const own = findings.map(({ severity, code, message }) => {
    if (severity === 'block') return danger('disruption', code, name, message);
    return (severity === 'refuse' ? refusal : warning)(code, name, message);
  });
  const general = await all([
    checkPodRanges(cache, name, {
      before: before?.podCIDRs ?? [],
      after: after?.podCIDRs ?? [],
      adopting,
      ignoresNodes: ignoresNodes(before, desired.traits),
    }),
    checkAssumedEndpoint(context, comparison, inputs.live),
  ]);
  return {
    liveVersion: before?.version,
    issues: [
      ...inputs.issues,
      ...general.flat(),
      ...checkDroppedTraffic(desired, inputs.live),
      ...images,
      ...own,
    ],
  };
}

function consult(
  definition: AddonDefinition,
  { live, next, resources }: GuardInputs,
  { adopting, outside }: Comparison,
): { before?: AddonFacts; after?: AddonFacts; findings: readonly GuardFinding[] } {
  const context = { resources, adopting, changedConfigs: [...outside.changed.values()].flat() };
  try {
    const after = definition.inspect?.(next);
    if (live.length === 0) return { after, findings: [] };
    return {
      before: definition.inspect?.(live, context),
      after,
      findings: definition.guards?.(live, next, context) ?? [],
    };
  } catch (cause) {
    throw new NetloomError(
      'plugin-failed',
      `The guards of the add-on ${definition.name} failed: ${messageOf(cause)}`,
      {
        hint: "Report this to the plugin's authors. Nothing was changed.",
        cause,
      },
    );
  }
}

function findImageChanges({ desired, diffs }: Comparison): PlanIssue[] {
  return diffs.flatMap(({ live, body, desired: { item } }) => {
    if (!live || !body || !isWorkload(item.object)) return [];
    const [before, after] = [imagesOf(live).join(', '), imagesOf(body).join(', ')];
    if (before === after) return [];
    const message = `Taking over ${describe(item.object)} changes its images from ${before} to ${after}. To keep them, set the running registry and version in the file, if the provider supports that version, and any digests in spec.netloom.pinnedImages.`;
    return [danger('disruption', 'adoption-changes-images', desired.spec.name, message)];
  });
}

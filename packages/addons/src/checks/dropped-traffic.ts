import type { KubeObject } from '@netloom/core';
import type { DesiredAddon } from '../model/desired.js';
import { danger, type PlanIssue } from '../model/issues.js';
import { refOf } from '../objects/identity.js';
import { isWorkload } from '../objects/pod-template.js';

/** Blocks only a first install. A network that runs may have been made to work in a way that no file shows. */
export function checkDroppedTraffic(
  { spec, definition, droppedTraffic = [] }: DesiredAddon,
  live: readonly KubeObject[],
): PlanIssue[] {
  const workload = definition?.workload;
  if (!workload) return [];
  const runs = live.some(
    (object) =>
      isWorkload(refOf(object)) &&
      object.metadata.name === workload.name &&
      object.metadata.namespace === workload.namespace,
  );
  if (runs) return [];
  return droppedTraffic.map(({ code, message, hint }) =>
    danger(
      'disruption',
      code,
      spec.name,
      `${message} ${hint} Allow this only if your nodes' ports let such traffic pass.`,
    ),
  );
}

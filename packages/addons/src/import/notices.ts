// What the file cannot say, or what the operator has to stop.
import type { KubeObject } from '@netloom/core';
import { warning, type PlanIssue } from '../model/issues.js';
import { describe, keyOf, KOPS_ADDON_LABEL, refOf } from '../objects/identity.js';
import type { LiveObjects } from './patches.js';

const HELM_RELEASE = 'meta.helm.sh/release-name';

/** By a label, an annotation or a field manager. */
const RECONCILERS: readonly (readonly [name: string, sign: RegExp])[] = [
  ['Argo CD', /^argocd[.-]/],
  ['Flux', /\.toolkit\.fluxcd\.io\//],
  ["Kubernetes' add-on manager", /^addonmanager\.kubernetes\.io\/mode=Reconcile$/],
  ["Amazon EKS' add-on service", /^eks$/],
];

export function warnOfReconcilers({ metadata }: KubeObject): PlanIssue[] {
  const signs = [
    ...Object.entries({ ...metadata.labels, ...metadata.annotations }).map(
      ([key, value]) => `${key}=${value.slice(0, 9)}`,
    ),
    ...(metadata.managedFields ?? []).map(({ manager = '' }) => manager),
  ];
  return RECONCILERS.filter(([, sign]) => signs.some((text) => sign.test(text))).map(([name]) => {
    const message = `${name} applies ${metadata.name} too, and would undo Netloom's changes. Make it let go of the CNI, without deleting it, before you apply.`;
    return warning('other-tool', undefined, message);
  });
}

/** Workloads that came with the agent, and that the file has no place for. */
export function warnOfOmitted(
  agent: KubeObject,
  workloads: readonly KubeObject[],
  rendered: readonly KubeObject[],
  live: LiveObjects,
): PlanIssue[] {
  const inFile = new Set(rendered.map((object) => keyOf(refOf(object))));
  const kopsAddon = ({ metadata }: KubeObject): string | undefined =>
    metadata.labels?.[KOPS_ADDON_LABEL];
  const release = ({ metadata }: KubeObject): string | undefined =>
    metadata.annotations?.[HELM_RELEASE];
  const shares = (object: KubeObject, mark: typeof release): boolean =>
    mark(object) !== undefined && mark(object) === mark(agent);
  return workloads
    .filter((object) => !inFile.has(keyOf(refOf(object))))
    .filter((one) => live.has(keyOf(refOf(one))) || shares(one, release) || shares(one, kopsAddon))
    .map((object) => {
      const fate = shares(object, kopsAddon)
        ? `An apply may delete it, unless you remove its label ${KOPS_ADDON_LABEL}.`
        : 'It keeps running, and stays yours to upgrade.';
      const message = `The file cannot express ${describe(refOf(object))}. ${fate}`;
      return warning('object-not-imported', undefined, message);
    });
}

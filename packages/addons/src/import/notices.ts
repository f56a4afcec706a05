// What the file cannot say, or what the operator has to stop.
import type { Cluster, KubeObject } from '@netloom/core';
import { warning, type PlanIssue } from '../model/issues.js';
import { describe, keyOf, KOPS_ADDON_LABEL, refOf } from '../objects/identity.js';
import type { LiveObjects } from './patches.js';

const HELM_RELEASE = 'meta.helm.sh/release-name';
/** Objects from `helm template` have no release, but most charts set this. */
const PART_OF = 'app.kubernetes.io/part-of';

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
    const message = `${name} applies ${metadata.name} too, and would undo Netloom's changes. Before you apply, make it stop managing the CNI without deleting it.`;
    return warning('other-tool', undefined, message);
  });
}

/** As beside a kube-router whose Service proxy is off. */
export function warnOfKubeProxy(cluster: Cluster, daemonSets: readonly KubeObject[]): PlanIssue[] {
  const running = daemonSets.find(({ metadata }) => metadata.name === 'kube-proxy');
  if (cluster.kubeProxy || !running) return [];
  const message = `${describe(refOf(running))} runs, but with these options the plugin requires kubeProxy.enabled: false. Netloom leaves kube-proxy alone. Do not stop it unless the CNI handles Services, which a patch may keep it from doing.`;
  return [warning('kube-proxy-runs', undefined, message)];
}

export function warnOfNoVersion(agent: KubeObject): PlanIssue {
  const message = `The image of ${describe(refOf(agent))} names no release, so the file states no version, and Netloom assumes its default. A patch keeps the image. To pin a release, set version and take the image out of that patch.`;
  return warning('version-assumed', undefined, message);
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
  const product: typeof release = ({ metadata }) => metadata.labels?.[PART_OF];
  const shares = (object: KubeObject, mark: typeof release): boolean =>
    mark(object) !== undefined && mark(object) === mark(agent);
  return workloads
    .filter((object) => !inFile.has(keyOf(refOf(object))))
    .filter(
      (one) =>
        live.has(keyOf(refOf(one))) ||
        [release, product, kopsAddon].some((mark) => shares(one, mark)),
    )
    .map((object) => {
      const fate = shares(object, kopsAddon)
        ? `An apply may delete it, unless you remove its label ${KOPS_ADDON_LABEL}.`
        : 'It keeps running, and you have to upgrade it yourself.';
      const message = `The file cannot express ${describe(refOf(object))}. ${fate}`;
      return warning('object-not-imported', undefined, message);
    });
}

import { bumpsBetween, NETWORKING_LABEL, type KubeObject } from '@netloom/core';
import { DAEMON_SET, NAMESPACE, refAt, typeOf } from '../objects/identity.js';
import { stampOf } from '../objects/pod-template.js';
import { agrees } from '../records/annotation.js';
import type { Debts, RollingUpdateScope } from '../records/release.js';
import type { StoredRelease } from '../records/store.js';
import type { AddonAction, AddonPlan, ObjectChange } from '../types.js';
import { captureBaseline } from './baseline.js';
import type { Comparison } from './compare.js';
import { decide, isSameSpec } from './decide.js';
import { runGuards } from './guards.js';
import { ISSUER_CRD_KEY, planPki } from './pki.js';
import { danger, refusal, warning, type Remark } from './remarks.js';
import type { RetireContext } from './retire.js';
import { changesBehaviour, type Retirement } from './step.js';
import { annotationOf, lastDeployed, type Survey } from './survey.js';
import { knownVersion, type Wanted } from './wanted.js';
import type { AddonWork } from './work.js';

export interface PlannedAddon {
  readonly plan: AddonPlan;
  /** Absent if there is nothing to write. */
  readonly work?: AddonWork;
  readonly remarks: readonly Remark[];
}

/** Turns one add-on's comparison into what the operator reads and what the engine writes. */
export async function planAddon(
  context: RetireContext,
  comparison: Comparison,
): Promise<PlannedAddon> {
  const { survey } = context;
  const { wanted, adopting, steps, retirements, restarts } = comparison;
  const { spec } = wanted;
  const head = survey.heads.get(spec.name);
  const annotation = annotationOf(survey, spec);
  const pki = spec.needsPKI
    ? await planPki(survey, spec.name, context.wanted.has(ISSUER_CRD_KEY))
    : { missing: [], remarks: [] };
  const changes: ObjectChange[] = [
    ...changesOf(comparison),
    ...pki.missing.map(({ address }) => ({
      object: refAt(address),
      action: 'create' as const,
      reason: 'needsPKI',
      fields: [],
    })),
  ];
  const objectsChange = changes.some(({ action }) => action !== 'keep');

  const networking = await isNetworking(survey, wanted);
  const guards =
    objectsChange || adopting ? await runGuards(survey, comparison, networking) : { remarks: [] };
  const deployed = await lastDeployed(survey, spec.name);
  const recordedVersion = adopting ? knownVersion(annotation?.version) : deployed?.spec.version;
  const from = recordedVersion ?? knownVersion(guards.liveVersion)?.replace(/^v/, '');
  const { action, reason } = decide({
    comparison,
    head,
    installedVersion: from,
    objectsChange,
    annotationAgrees: agrees(annotation, spec),
  });

  const debts = debtsOf(comparison, head, action);
  const plan: AddonPlan = {
    name: spec.name,
    action,
    from,
    to: spec.version,
    reason,
    bumps: action === 'upgrade' ? bumpsBetween(wanted.bumps, from) : [],
    changes,
    unchanged: steps.filter((step) => step.action === 'none').length,
    restarts,
    newPorts: (spec.ports ?? []).filter(
      (port) =>
        !deployed?.spec.ports?.some(
          (old) => old.protocol === port.protocol && old.port === port.port,
        ),
    ),
    notes: debts.markNodes
      ? [
          `Marks ${debts.markNodes === 'all' ? 'every node' : `the ${debts.markNodes.replace(/s$/, '')} nodes`} with kops.k8s.io/needs-update, for a rolling update.`,
        ]
      : [],
  };
  const remarks = [
    ...comparison.remarks,
    ...guards.remarks,
    ...pki.remarks,
    ...remarksOn(context, wanted, plan),
    ...helmReleasesOf(comparison),
  ];
  if (action === 'none') return { plan, remarks };

  const next = (head?.revision ?? 0) + 1;
  const baseline = await captureBaseline(survey, comparison, action === 'repair', {
    revision: next,
    networking,
    version: from,
  });
  const inPlace = !baseline && head?.state === 'deployed' && isSameSpec(head.spec, spec);
  const record = inPlace
    ? {
        revision: head.revision,
        state: head.state,
        action: head.action,
        rollbackTo: head.rollbackTo,
        time: head.time,
      }
    : {
        // An interrupted apply never became a release, so its successor takes its number.
        revision: head?.state === 'pending' ? head.revision : next + Number(baseline !== undefined),
        state: 'pending' as const,
        action: action === 'resume' && head ? head.action : action,
        rollbackTo: wanted.rollbackTo,
      };
  const work: AddonWork = {
    action,
    release: {
      ...record,
      spec,
      networking,
      debts,
      inventory: steps.map(({ target, fingerprint }) => ({ ...target.item, fingerprint })),
    },
    objects: await wanted.objects(),
    baseline,
    steps,
    retirements,
    pki: pki.missing,
    formerNamespaces: survey.annotations
      .filter(
        ({ name, namespace, channel }) =>
          name === spec.name && channel === spec.source && namespace !== spec.namespace,
      )
      .map(({ namespace }) => namespace),
    undo: inPlace
      ? undefined
      : (baseline?.release.revision ??
        deployed?.revision ??
        (record.action === 'install' ? 'remove' : undefined)),
  };
  return { plan, work, remarks };
}

export function changesOf({
  steps,
  retirements,
}: Pick<Comparison, 'steps' | 'retirements'>): ObjectChange[] {
  return [
    ...steps.flatMap(({ target, action, reason, fields }) =>
      action === 'none' ? [] : [{ object: target.item.object, action, reason, fields }],
    ),
    ...retirements.map(({ address, action, reason }) => ({
      object: refAt(address),
      action,
      reason,
      fields: [],
    })),
  ];
}

export async function isNetworking({ heads }: Survey, wanted: Wanted): Promise<boolean> {
  const head = heads.get(wanted.spec.name);
  const isCniWorkload = (object: KubeObject): boolean =>
    typeOf(object) === DAEMON_SET && object.metadata.labels?.[NETWORKING_LABEL] !== undefined;
  return (
    wanted.networking ||
    (head?.spec.digest === wanted.spec.digest
      ? head.networking
      : (await wanted.objects()).some(isCniWorkload))
  );
}

function debtsOf(
  comparison: Comparison,
  head: StoredRelease | undefined,
  action: AddonAction,
): Debts {
  const stamps = comparison.steps.flatMap(({ target, body }) =>
    body && stampOf(body) > 0 ? [[target.key, stampOf(body)] as const] : [],
  );
  return {
    prune: comparison.retirements.filter(isDeletion).map(({ address }) => refAt(address)),
    stamps: Object.fromEntries(stamps),
    markNodes:
      head?.debts?.markNodes ??
      nodesToMark(comparison, action === 'resume' ? head?.action : action),
  };
}

function isDeletion({ action }: Retirement): boolean {
  return action === 'delete';
}

function nodesToMark(
  { wanted, steps, retirements, restarts }: Comparison,
  action: AddonAction | undefined,
): RollingUpdateScope | undefined {
  const matters =
    action === 'repair'
      ? restarts.length > 0
      : steps.some(changesBehaviour) || retirements.some(isDeletion);
  return action !== 'install' && matters ? wanted.spec.needsRollingUpdate : undefined;
}

function helmReleasesOf({ wanted, steps }: Comparison): Remark[] {
  return steps.flatMap(({ action, live }) => {
    const { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': namespace } =
      live?.metadata.annotations ?? {};
    if (action === 'none' || !release || !namespace) return [];
    const message = `Helm's release ${release} still lists these objects, and \`helm uninstall\` would delete them. Afterwards, delete only its record: kubectl delete secret -n ${namespace} -l owner=helm,name=${release}`;
    return [warning('helm-release', wanted.spec.name, message)];
  });
}

function remarksOn(
  { survey, wanted }: RetireContext,
  { spec }: Wanted,
  { name, action, from, to }: AddonPlan,
): Remark[] {
  const formerSource = survey.heads.get(name)?.spec.source;
  const remarks: Remark[] = [];
  if (action === 'downgrade')
    remarks.push(
      danger(
        'downgrade',
        'downgrade',
        name,
        `${from} is installed, and the source offers the lower ${to}.`,
      ),
    );
  if (formerSource && formerSource !== spec.source) {
    remarks.push(
      warning(
        'source-changed',
        name,
        `It was applied from ${formerSource}, and would now follow ${spec.source}. Check that this is the cluster you mean.`,
      ),
    );
  }
  if (!survey.namespaces.has(spec.namespace) && !wanted.has(`${NAMESPACE}//${spec.namespace}`)) {
    remarks.push(
      refusal(
        'namespace-missing',
        name,
        `The Namespace ${spec.namespace}, which is to hold its annotation, does not exist. Create it, or add it to the manifest.`,
      ),
    );
  }
  return remarks;
}

import { valueAt, type KubeObject } from '@netloom/core';
import type { KubeError } from '@netloom/kube';
import { diffObjects } from '../objects/diff.js';
import { fingerprintOf } from '../objects/digest.js';
import { describe, groupOf, NAMESPACE, typeOf } from '../objects/identity.js';
import { ourEntry, predecessorsOf } from '../objects/managed-fields.js';
import { refusalOf } from '../objects/mask.js';
import { withoutPlaceholders } from '../objects/placeholders.js';
import type { FindHolder } from './ownership.js';
import { narrow, previewCreate, previewUpdate, type Preview } from './preview.js';
import { planRecreation } from './recreate.js';
import { danger, refusal, warning, type Remark } from './remarks.js';
import type { Step } from './step.js';
import type { Survey } from './survey.js';
import { definitionKeyOf, type Target } from './targets.js';

export interface CheckContext {
  readonly survey: Survey;
  readonly holderOf: FindHolder;
  /** The keys of the plan's objects that may be about to change or appear. */
  readonly unsettled: ReadonlyMap<string, Target>;
}

const NOTHING = { fields: [], remarks: [] } as const;

/** Asks the server what applying one object would do. `adjust` fits the body to the live object. */
export async function checkObject(
  context: CheckContext,
  target: Target,
  adjust: (body: KubeObject, live: KubeObject) => KubeObject = (body) => body,
): Promise<Step> {
  const { item, addon } = target;
  const fresh = await tryAsNew(context.survey, target);
  if (fresh) return { ...NOTHING, target, action: 'create', body: fresh };
  const live = await readLive(context.survey, target);
  if (!live) return checkCreate(context, target);
  if (live.metadata.deletionTimestamp) {
    return {
      ...NOTHING,
      target,
      live,
      action: 'create',
      body: withoutPlaceholders(await target.body()),
      reason: 'once the old one has finished being deleted',
    };
  }
  const untouched: Step = {
    ...NOTHING,
    target,
    live,
    action: 'none',
    fingerprint: fingerprintOf(live),
  };
  if (item.createOnly) return untouched;

  const body = adjust(withoutPlaceholders(await target.body(), live), live);
  const holder = context.holderOf(live, addon, body);
  if (holder && typeOf(live) === NAMESPACE) return untouched;
  const step = await checkUpdate(context, target, body, live);
  if (step.action === 'none') return untouched;
  if (!holder) return step;
  const taken = danger(
    'disruption',
    'foreign-object',
    addon,
    `${describe(item.object)} belongs to ${holder}, and would be taken from it.`,
  );
  return { ...step, remarks: [...step.remarks, taken] };
}

/** Returns the body if a dry run shows that the object is absent and would be accepted. That spares a read. */
async function tryAsNew(survey: Survey, target: Target): Promise<KubeObject | undefined> {
  const { addon, address, served, recorded, item } = target;
  const mayBeAdopted =
    !survey.heads.has(addon) && survey.annotations.some(({ name }) => name === addon);
  const hasHome = !address.namespace || survey.namespaces.has(address.namespace);
  if (recorded || item.createOnly || mayBeAdopted || !hasHome || served !== 'now') return undefined;
  const body = withoutPlaceholders(await target.body());
  const preview = await previewCreate(survey, address, body);
  // Only a stored object has a resource version.
  const isNew = preview.outcome === 'accepted' && !preview.after.metadata.resourceVersion;
  return isNew ? body : undefined;
}

async function readLive(
  { read, discovery }: Survey,
  { address, served }: Target,
): Promise<KubeObject | undefined> {
  // An object that moves to a version which this plan adds exists under an older one.
  const resource =
    served === 'soon'
      ? discovery.preferred(groupOf(address.resource), address.resource.kind)
      : address.resource;
  return resource && served !== 'never' ? read({ ...address, resource }) : undefined;
}

async function checkCreate(context: CheckContext, target: Target): Promise<Step> {
  const { item, recorded } = target;
  const body = withoutPlaceholders(await target.body());
  const expires =
    typeOf(body) === 'batch/Job' && valueAt(body, 'spec', 'ttlSecondsAfterFinished') !== undefined;
  if (expires && recorded?.fingerprint && recorded.digest === item.digest)
    return { ...NOTHING, target, action: 'none', fingerprint: recorded.fingerprint };
  const reason = recorded?.fingerprint ? 'it was deleted' : undefined;
  return {
    ...NOTHING,
    target,
    body,
    reason,
    action: 'create',
    remarks: await obstaclesToCreate(context, target, body),
  };
}

async function obstaclesToCreate(
  context: CheckContext,
  target: Target,
  body: KubeObject,
): Promise<Remark[]> {
  const { survey, unsettled } = context;
  const {
    addon,
    address,
    item: { object },
  } = target;
  if (target.served === 'never') {
    const cause = survey.discovery.unavailable.includes(object.apiVersion)
      ? `the API ${object.apiVersion} is unavailable. Mend its APIService first`
      : `the cluster does not serve ${object.kind} in ${object.apiVersion}. Install its CRD first, or correct the apiVersion`;
    return [refusal('kind-not-served', addon, `${describe(object)} cannot be applied: ${cause}.`)];
  }
  if (address.namespace && !survey.namespaces.has(address.namespace)) {
    if (unsettled.has(`${NAMESPACE}//${address.namespace}`)) return [];
    return [
      refusal(
        'namespace-missing',
        addon,
        `${describe(object)} needs the Namespace ${address.namespace}. Create it, or add it to the manifest.`,
      ),
    ];
  }
  if (target.served === 'soon') return [];
  const preview = await previewCreate(survey, address, body);
  return preview.outcome === 'refused' && !planMayMend(context, target, preview.error)
    ? [refused(target, preview.error)]
    : [];
}

async function checkUpdate(
  context: CheckContext,
  target: Target,
  body: KubeObject,
  live: KubeObject,
): Promise<Step> {
  const { item, recorded } = target;
  const preview = await previewUpdate(context.survey, target.address, body, live);
  if (preview.outcome === 'immutable')
    return planRecreation(context.survey, target, { body, live }, preview.fields);

  const fields =
    preview.outcome === 'accepted'
      ? diffObjects(live, preview.after)
      : diffObjects(narrow(live, body), body);
  const remarks =
    preview.outcome === 'refused' && !planMayMend(context, target, preview.error)
      ? [refused(target, preview.error)]
      : [];
  const step = { target, body, live, fields, remarks: [...remarks, ...survivors(target, preview)] };
  const predecessors = predecessorsOf(live).join(', ');
  if (!ourEntry(live))
    return {
      ...step,
      action: 'adopt',
      reason: predecessors ? `written by ${predecessors}` : undefined,
    };
  if (predecessors) return { ...step, action: 'update', reason: `edited by ${predecessors}` };
  if (fields.length > 0 || remarks.length > 0) return { ...step, action: 'update' };
  // A field that is now stated at its default has to become ours, or an edit to it would go unseen.
  const restated = recorded?.digest !== item.digest || !recorded.fingerprint;
  return restated
    ? { ...step, action: 'update', reason: 'no value changes' }
    : { ...step, action: 'none' };
}

function survivors({ addon, item }: Target, preview: Preview): Remark[] {
  const keepers = preview.outcome === 'accepted' ? (preview.keepers ?? []) : [];
  return keepers.map((manager) =>
    warning(
      'field-shared',
      addon,
      `${describe(item.object)} keeps a field that the source drops, since the manager ${manager} sets it too. Remove it there.`,
    ),
  );
}

/** Whether a refusal may be due to something that this plan has yet to write: a CRD's schema, or an object that it names. */
function planMayMend({ unsettled }: CheckContext, target: Target, error: KubeError): boolean {
  const missing = /"([^"]+)" not found/.exec(error.serverMessage)?.[1];
  const isMissing = ({ key, address }: Target): boolean =>
    key !== target.key && address.name === missing;
  return unsettled.has(definitionKeyOf(target)) || [...unsettled.values()].some(isMissing);
}

function refused({ addon, item: { object } }: Target, error: KubeError): Remark {
  return refusal(
    'object-refused',
    addon,
    `The server refuses ${describe(object)}: ${refusalOf(object, error)}`,
  );
}

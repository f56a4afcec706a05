import { isKubeError } from '@netloom/kube';
import { fingerprintOf } from '../objects/digest.js';
import { CRD, DAEMON_SET, keyOf, refAt, typeOf } from '../objects/identity.js';
import { NAMESPACES } from '../objects/resources.js';
import type { Retirement, Step } from '../plan/step.js';
import { definitionKeyOf } from '../plan/targets.js';
import type { AddonWork, RemovalWork, Work } from '../plan/work.js';
import { annotationKey, formatAnnotation } from '../records/annotation.js';
import { compress } from '../records/secrets.js';
import {
  deleteRecords,
  listRecords,
  mayLeaveSurplus,
  saveRelease,
  surplusRecords,
} from '../records/store.js';
import { all } from '../session.js';
import type { ApplyContext } from './context.js';
import { waitUntilEstablished, type Definition } from './establish.js';
import { markNodes } from './nodes.js';
import { stageOf, STAGES } from './stages.js';
import { createIfAbsent, deleteObject, writeStep } from './write.js';

/** Records an add-on as deployed, given the fingerprints of what was written. Returns whether spare records may be left. */
type Finish = (written: ReadonlyMap<Step, string>) => Promise<boolean>;

/**
 * Makes a plan's writes, in an order that can be cut anywhere: what the next run could not work out
 * from the cluster is recorded first, and what marks the work as done comes last.
 */
export async function carryOut(context: ApplyContext, work: Work): Promise<void> {
  const { addons, removals } = work;
  const finishers = await all(addons.map((addon) => begin(context, addon)));
  const { written, deleted } = await writeObjects(context, addons);
  await deleteAll(
    context,
    addons.map(({ release, retirements }) => ({
      name: release.spec.name,
      retirements: retirements.filter((one) => !deleted.has(one)),
    })),
  );
  await markNodes(
    context,
    addons.flatMap(({ release }) => release.debts?.markNodes ?? []),
  );
  const untidy = await all(finishers.map((finish) => finish(written)));
  await annotate(context, addons.flatMap(annotationsFor));
  for (const {
    action,
    release: { spec },
  } of addons)
    context.report({ type: 'addon', addon: spec.name, action, version: spec.version });

  await all(removals.map((removal) => remove(context, removal)));
  if (
    untidy.includes(true) ||
    work.records.some(({ isPart }) => isPart) ||
    surplusRecords(work.records).length > 0
  ) {
    await deleteRecords(context, surplusRecords(await listRecords(context)));
  }
}

async function begin(
  context: ApplyContext,
  { release: planned, objects, baseline, steps }: AddonWork,
): Promise<Finish> {
  const now = new Date().toISOString();
  if (baseline)
    await saveRelease(context, { ...baseline.release, time: now }, compress(baseline.objects));
  const release = { ...planned, time: planned.time ?? now };
  const stored = compress(objects);
  const spilled = await saveRelease(context, release, stored);
  return async (written) => {
    const inventory = steps.map((step) => ({
      ...step.target.item,
      fingerprint: written.get(step) ?? step.fingerprint,
    }));
    await saveRelease(
      context,
      { ...release, state: 'deployed', inventory, debts: undefined },
      stored,
    );
    return spilled || mayLeaveSurplus(release);
  };
}

async function writeObjects(
  context: ApplyContext,
  addons: readonly AddonWork[],
): Promise<{ written: Map<Step, string>; deleted: Set<Retirement> }> {
  const steps = addons.flatMap((addon) => addon.steps);
  // An optional ConfigMap or Secret must be gone before the pods that read it restart.
  const stillUsed = new Set(steps.flatMap(({ target }) => target.item.uses ?? []));
  const early = addons.map(({ release, retirements }) => ({
    name: release.spec.name,
    retirements: retirements.filter(({ address }) => stillUsed.has(keyOf(refAt(address)))),
  }));
  const changing = new Set(steps.filter(({ body }) => body).map(({ target }) => target.key));
  const written = new Map<Step, string>();
  for (const stage of STAGES) {
    if (stage === 'workloads') {
      await deleteAll(context, early);
      await all(
        addons
          .flatMap(({ pki }) => pki)
          .map(async ({ address, make }) => createIfAbsent(context, address, await make())),
      );
    }
    const definitions: Definition[] = [];
    await all(
      steps.map(async (step) => {
        const { target, body } = step;
        if (!body || stageOf(body) !== stage) return;
        const live = await writeStep(context, step, body, changing.has(definitionKeyOf(target)));
        if (live) written.set(step, fingerprintOf(live));
        if (typeOf(body) === CRD) definitions.push({ address: target.address, live });
      }),
    );
    await waitUntilEstablished(context, definitions);
  }
  return { written, deleted: new Set(early.flatMap(({ retirements }) => retirements)) };
}

async function deleteAll(
  context: ApplyContext,
  addons: readonly Pick<RemovalWork, 'name' | 'retirements'>[],
): Promise<void> {
  for (const stage of STAGES.toReversed()) {
    await all(
      addons.flatMap(({ name, retirements }) =>
        retirements
          .filter(({ action, live }) => action === 'delete' && stageOf(live) === stage)
          .map((one) => deleteObject(context, name, one)),
      ),
    );
  }
}

async function remove(
  context: ApplyContext,
  { name, retirements, annotations, records }: RemovalWork,
): Promise<void> {
  // What shows an add-on to be installed goes last: its record or, without one, its DaemonSet.
  const last =
    records.length > 0 ? [] : retirements.filter(({ live }) => typeOf(live) === DAEMON_SET);
  await deleteAll(context, [
    { name, retirements: retirements.filter((one) => !last.includes(one)) },
  ]);
  await annotate(
    context,
    annotations.map(({ namespace }) => ({ namespace, addon: name, value: null })),
  );
  await deleteAll(context, [{ name, retirements: last }]);
  await deleteRecords(context, records);
  context.report({ type: 'addon', addon: name, action: 'remove' });
}

interface AnnotationChange {
  readonly namespace: string;
  readonly addon: string;
  readonly value: string | null;
}

function annotationsFor({ release: { spec }, formerNamespaces }: AddonWork): AnnotationChange[] {
  return [
    ...formerNamespaces.map((namespace) => ({ namespace, addon: spec.name, value: null })),
    { namespace: spec.namespace, addon: spec.name, value: formatAnnotation(spec) },
  ];
}

async function annotate(
  { kube, signal }: ApplyContext,
  changes: readonly AnnotationChange[],
): Promise<void> {
  for (const name of new Set(changes.map(({ namespace }) => namespace))) {
    const here = changes.filter(({ namespace }) => namespace === name);
    const annotations = Object.fromEntries(
      here.map(({ addon, value }) => [annotationKey(addon), value]),
    );
    await kube
      .patch({ resource: NAMESPACES, name }, { metadata: { annotations } }, { signal })
      .catch((error: unknown) => {
        if (!isKubeError(error, 404) || here.some(({ value }) => value !== null)) throw error;
      });
  }
}

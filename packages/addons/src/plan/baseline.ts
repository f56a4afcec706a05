import type { KubeObject } from '@netloom/core';
import { contentOf, LAST_APPLIED } from '../objects/content.js';
import { digestOf } from '../objects/digest.js';
import type { Release } from '../records/release.js';
import { all } from '../session.js';
import type { Comparison } from './compare.js';
import { changesBehaviour } from './step.js';
import { annotationOf, type Survey } from './survey.js';
import { itemOf } from './targets.js';

export interface Baseline {
  readonly release: Omit<Release, 'time'>;
  readonly objects: readonly KubeObject[];
}

/** What ran before an adoption changes it, or a repair restarts it, as a release of its own to roll back to. */
export async function captureBaseline(
  survey: Survey,
  { wanted, adopting, steps, retirements, restarts }: Comparison,
  repairing: boolean,
  facts: Pick<Release, 'revision' | 'networking'> & { readonly version: string | undefined },
): Promise<Baseline | undefined> {
  const going = retirements.filter(({ action }) => action === 'delete');
  const takesOver = steps.some(({ live, action }) => live && action !== 'none');
  const matters = adopting
    ? steps.some(changesBehaviour) || going.length > 0
    : repairing && restarts.length > 0;
  if (!takesOver || !matters) return undefined;

  const addresses = [
    ...steps
      .filter(({ action, target }) => action !== 'create' && !target.item.createOnly)
      .map(({ target }) => target.address),
    ...going.map(({ address }) => address),
  ];
  const fetched = await all(
    addresses.map(async (address) => ({ address, live: await survey.read(address) })),
  );
  const running = fetched.flatMap(({ address, live }) =>
    live ? [{ address, object: snapshotOf(live) }] : [],
  );
  const objects = running.map(({ object }) => object);
  const digest = digestOf(objects);
  // An interrupted run has stored it already.
  if (survey.heads.get(wanted.spec.name)?.spec.digest === digest) return undefined;
  const { id, manifestHash } = annotationOf(survey, wanted.spec) ?? {};
  const { version, ...placement } = facts;
  return {
    objects,
    release: {
      ...placement,
      spec: {
        ...wanted.spec,
        id,
        version,
        digest,
        manifestHash,
        ports: adopting ? undefined : wanted.spec.ports,
        found: adopting || undefined,
      },
      state: 'deployed',
      action: 'adopt',
      inventory: running.map(({ object, address }) => itemOf(object, address)),
    },
  };
}

function snapshotOf(live: KubeObject): KubeObject {
  const {
    metadata: { finalizers, annotations = {}, ...metadata },
    ...body
  } = contentOf(live);
  const kept = Object.entries(annotations).filter(
    ([key]) => key !== LAST_APPLIED && !key.startsWith('addons.k8s.io/'),
  );
  return { ...body, metadata: { ...metadata, annotations: Object.fromEntries(kept) } };
}

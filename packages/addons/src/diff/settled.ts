import type { KubeObject } from '@netloom/core';
import type { DesiredObject } from '../model/desired.js';
import { all, type Session } from '../model/session.js';
import { fingerprintOf } from '../objects/digest.js';
import { ADDON_LABEL, keyOf, refOf } from '../objects/identity.js';

/** Above this many namespaces, one list across the cluster is cheaper than one for each. */
const NAMESPACE_LISTS = 4;

/** The metadata of the objects that neither the source nor anyone else has changed, by key, from one metadata list per kind. */
export async function findSettled(
  session: Session,
  desiredObjects: readonly DesiredObject[],
): Promise<Map<string, KubeObject>> {
  const candidates = desiredObjects.filter(
    ({ served, item, recorded }) =>
      served === 'now' && recorded?.digest === item.digest && recorded.fingerprint,
  );
  const byKind = new Map<string, DesiredObject[]>();
  for (const desired of candidates) {
    const { apiVersion, kind } = desired.address.resource;
    const group = byKind.get(`${apiVersion}/${kind}`) ?? [];
    byKind.set(`${apiVersion}/${kind}`, group);
    group.push(desired);
  }
  const listed = await all([...byKind.values()].flatMap((group) => listKind(session, group)));
  const live = new Map(listed.flat().map((object) => [keyOf(refOf(object)), object]));
  const isSettled = ({ key, item, recorded }: DesiredObject): boolean => {
    const object = live.get(key);
    return (
      object !== undefined &&
      (item.createOnly === true || fingerprintOf(object) === recorded?.fingerprint)
    );
  };
  const settled = new Set(candidates.filter(isSettled).map(({ key }) => key));
  return new Map([...live].filter(([key]) => settled.has(key)));
}

function listKind(
  { kube, signal }: Session,
  group: readonly DesiredObject[],
): Promise<KubeObject[]>[] {
  const addresses = [...new Map(group.map(({ address }) => [address.namespace, address])).values()];
  const everywhere = addresses.length > NAMESPACE_LISTS;
  return addresses.slice(0, everywhere ? 1 : undefined).map(({ resource, namespace }) =>
    kube.list(resource, {
      namespace: everywhere ? undefined : namespace,
      labelSelector: ADDON_LABEL,
      metadataOnly: true,
      signal,
    }),
  );
}

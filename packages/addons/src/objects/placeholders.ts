import { isRecord, valueAt, type KubeObject } from '@netloom/core';
import type { FieldSet } from './field-sets.js';
import { SECRET, typeOf } from './identity.js';
import { isOfOthers } from './managed-fields.js';

/** Nothing, and a newline in base64: what manifests write where a CA injector is to fill in. */
const EMPTY_BUNDLES: readonly unknown[] = ['', 'Cg==', null];

/** `body` without the blanks that it leaves for others to fill, which applying would empty again. */
export function withoutPlaceholders(body: KubeObject, live?: KubeObject): KubeObject {
  if (typeOf(body) === SECRET && isRecord(body.data) && live) {
    const stated = Object.entries(body.data).filter(
      ([key, value]) => value !== '' || !isOfOthers(live, ['data', key]),
    );
    return { ...body, data: Object.fromEntries(stated) };
  }
  if (!bundleHolders(body).some(({ caBundle }) => EMPTY_BUNDLES.includes(caBundle))) return body;
  const copy = structuredClone(body);
  for (const holder of bundleHolders(copy))
    if (EMPTY_BUNDLES.includes(holder.caBundle)) delete holder.caBundle;
  return copy;
}

function bundleHolders(object: KubeObject): Record<string, unknown>[] {
  return [
    ...[object.webhooks].flat().map((webhook) => valueAt(webhook, 'clientConfig')),
    valueAt(object, 'spec', 'conversion', 'webhook', 'clientConfig'),
    object.kind === 'APIService' ? object.spec : undefined,
  ].filter(isRecord);
}

/** Defaults that no manager owns, so that no apply removes them, and that are invalid beside `body`. */
export function defaultsInTheWay(body: KubeObject, live: KubeObject): FieldSet | undefined {
  const field = { 'apps/Deployment': 'strategy', 'apps/StatefulSet': 'updateStrategy' }[
    typeOf(body)
  ];
  if (!field || !valueAt(live, 'spec', field, 'rollingUpdate')) return undefined;
  const type = valueAt(body, 'spec', field, 'type') ?? 'RollingUpdate';
  return type === 'RollingUpdate'
    ? undefined
    : { 'f:spec': { [`f:${field}`]: { 'f:rollingUpdate': {} } } };
}

import { describeObject, identityOf, identityProblem, messageOf } from '../base/index.js';
import { NetloomError } from '../base/index.js';
import type { KubeObject } from '../base/index.js';
import type { Patch } from '../contract/index.js';
import { jsonPatch } from './json-patch.js';
import { isDeletion, mergePatch } from './merge.js';

/** Applies, in order, the patches that target the object. */
export function applyPatches(object: KubeObject, patches: readonly Patch[]): KubeObject {
  const copied = { characters: 0 };
  return patches.reduce((current, patch, index) => {
    if (!targets(patch, object) || isDeletion(patch.merge)) return current;
    try {
      return patched(current, patch, copied);
    } catch (error) {
      throw new NetloomError(
        'patch-failed',
        `patches[${index}] fails on ${describeObject(object)}: ${messageOf(error)}.`,
        { hint: 'Render without the patch to see the object that it starts from.' },
      );
    }
  }, object);
}

function patched(
  object: KubeObject,
  { merge, json = [] }: Patch,
  copied: { characters: number },
): KubeObject {
  const result = merge ? mergePatch(object, merge) : jsonPatch(object, json, copied);
  const problem = identityProblem(result);
  if (problem) throw new Error(`the result ${problem}`);
  const next = result as KubeObject;
  if (next.apiVersion !== object.apiVersion || identityOf(next) !== identityOf(object)) {
    throw new Error('a patch may not change apiVersion, kind, name or namespace');
  }
  return next;
}

/** Whether a patch takes the whole object out of its add-on. */
export function isDeleted(object: KubeObject, patches: readonly Patch[]): boolean {
  return patches.some((patch) => targets(patch, object) && isDeletion(patch.merge));
}

export function targets({ target }: Patch, { kind, metadata }: KubeObject): boolean {
  return (
    target.kind === kind &&
    (target.name === undefined || target.name === metadata.name) &&
    (target.namespace === undefined || target.namespace === metadata.namespace)
  );
}

/** Refuses a patch that targets none of the objects that all the add-ons build. */
export function checkTargets(
  patches: readonly Patch[],
  built: readonly { objects: readonly KubeObject[] }[],
): void {
  const objects = built.flatMap((addon) => addon.objects);
  for (const [index, patch] of patches.entries()) {
    if (objects.some((object) => targets(patch, object))) continue;
    const { kind, name, namespace } = patch.target;
    const target = [kind, name && `named "${name}"`, namespace && `in namespace "${namespace}"`];
    throw new NetloomError(
      'patch-unmatched',
      `patches[${index}] matches nothing: there is no ${target.filter(Boolean).join(' ')}.`,
      { hint: whatThereIs(objects, kind) },
    );
  }
}

function whatThereIs(objects: readonly KubeObject[], kind: string): string {
  if (objects.length === 0) return 'No objects are rendered at all; remove the patch.';
  const ofKind = objects.filter((object) => object.kind === kind).map(describeObject);
  const choices = ofKind.length > 0 ? ofKind : objects.map((object) => object.kind);
  return `Target one of: ${[...new Set(choices)].join(', ')}.`;
}

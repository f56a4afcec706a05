import { valueAt } from '@netloom/core';
import { isKubeError } from './errors.js';
import type { Kube } from './types.js';

const REVIEWS = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SelfSubjectAccessReview',
  plural: 'selfsubjectaccessreviews',
  namespaced: false,
};

/** A request as RBAC sees it. */
export interface Right {
  readonly verb: string;
  readonly group?: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
}

/** Those of these rights that the server denies, each worded as `create pods/eviction`. */
export async function deniedRights(
  kube: Kube,
  rights: readonly Right[],
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<string[]> {
  const { apiVersion, kind } = REVIEWS;
  const denied = await Promise.all(
    rights.map(async (right) => {
      const spec = { resourceAttributes: right };
      const review = { apiVersion, kind, metadata: { name: '' }, spec };
      const answer = await kube
        .create({ resource: REVIEWS, name: 'review' }, review, { signal })
        // A user who may not ask finds out by trying.
        .catch((error: unknown) => (isKubeError(error, 403) ? undefined : Promise.reject(error)));
      const what = [right.resource, right.subresource].filter(Boolean).join('/');
      return valueAt(answer, 'status', 'allowed') === false ? [`${right.verb} ${what}`] : [];
    }),
  );
  return denied.flat();
}

import { isDeepStrictEqual } from 'node:util';
import type { LoadBalancers } from '@netloom/core';
import type { Reason } from './context.js';
import type { Tracked } from './reconcile.js';
import { toBalanced, type Service } from './service.js';

/** What to remember as a reconcile begins. */
export function track(
  balancers: LoadBalancers,
  last: Tracked | undefined,
  service: Service,
  members: Tracked['members'],
): Tracked {
  const { unsettledAt, hasFailed } =
    last?.settled === false ? last : { unsettledAt: Date.now(), hasFailed: false };
  return { service, members, settled: false, unsettledAt, hasFailed, reason: reasonOf() };

  function reasonOf(): Reason {
    if (!last) return service.ingress.length > 0 ? 'start' : 'service';
    if (!isDeepStrictEqual(askedBy(last.service), askedBy(service))) return 'service';
    if (!last.settled && (last.reason === 'service' || last.members === members))
      return last.reason;
    return last.members === members ? 'repair' : 'members';
  }

  /** People change an annotation of their own to have drift repaired at once. */
  function askedBy(one: Service): object {
    const { annotations, ingress, ...rest } = toBalanced(one, { name: '', uid: '' });
    const read = Object.entries(annotations).filter(
      ([name]) => balancers.readsAnnotation?.(name) ?? true,
    );
    return { ...rest, annotations: Object.fromEntries(read), balancedBy: one.desired.balancedBy };
  }
}

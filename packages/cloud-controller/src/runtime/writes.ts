import type { CloudWrite } from '@netloom/core';
import type { Runtime } from './context.js';
import type { Occurrence } from './events.js';

interface Purpose {
  readonly loop: 'route' | 'service';
  /** Such as `Service default/web`. */
  readonly owner: string;
  readonly why: string;
  /** What was asked for has not changed, so someone has changed the cloud. */
  readonly isRepair: boolean;
}

/** Logs a write to the cloud. Gives the event that it deserves, if it is a repair or a deletion that took effect. */
export function reportWrite(
  { log, metrics }: Runtime,
  write: CloudWrite,
  purpose: Purpose,
): Occurrence | undefined {
  const { what, why = purpose.why, method, url, status, requestId } = write;
  const { loop, owner, isRepair } = purpose;
  log.info('Cloud write', {
    what,
    why,
    for: owner,
    repair: isRepair || undefined,
    method,
    url,
    status,
    requestId,
  });
  if (status === undefined || status >= 300 || !(isRepair || write.deletes)) return undefined;
  if (isRepair) metrics.repairs.inc({ loop });
  return {
    type: 'Normal',
    reason: isRepair ? 'RepairedInCloud' : 'DeletedInCloud',
    message: `Asked the cloud to ${what}${requestId ? ` (${requestId})` : ''}, since ${why}.`,
  };
}

import type { CloudCall, CloudWrite } from '@netloom/core/cloud';

/** The same call, whose writes are reported with these words. The innermost caller knows best. */
export function explained<Call extends CloudCall>(call: Call, words: Partial<CloudWrite>): Call {
  const { onWrite } = call;
  return onWrite ? { ...call, onWrite: (write) => onWrite({ ...write, ...words }) } : call;
}

/** All that the request itself shows. An operation is a noun and a verb, as in `port_update`. */
export function writeOf({
  operation,
  method,
  url,
}: {
  operation: string;
  method: string;
  url: URL;
}): CloudWrite {
  const words = operation.split('_');
  const what = [words.pop(), ...words].join(' ');
  return { what, method, url: url.href, deletes: method === 'DELETE' };
}

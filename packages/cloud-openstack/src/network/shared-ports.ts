import { unlessAborted } from '../client/index.js';
import type { DevicePorts } from './ports.js';

type Borrow = (ids: readonly string[], signal?: AbortSignal) => Promise<DevicePorts | undefined>;

/** Lets a lookup of addresses use the ports that a pass over the routes reads beside it. */
export interface SharedPorts {
  /** `read` must not have been sent yet. */
  lend(ids: readonly string[], read: Promise<DevicePorts>): void;
  /** Borrows only what is lent from now on, so an answer is never older than its question. */
  fromNow(): Borrow;
}

export function createSharedPorts(): SharedPorts {
  let latest: { ids: ReadonlySet<string>; read: Promise<DevicePorts | undefined> } | undefined;
  return {
    lend(ids, read) {
      // The lender reports its own failure.
      latest = { ids: new Set(ids), read: read.catch(() => undefined) };
    },
    fromNow() {
      const earlier = latest;
      return async (ids, signal) => {
        const lent = latest === earlier ? undefined : latest;
        if (!lent || ids.length === 0 || !ids.every((id) => lent.ids.has(id))) return undefined;
        return unlessAborted(lent.read, signal);
      };
    },
  };
}

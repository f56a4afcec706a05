// An API server takes two seconds of CPU to start, which is more than most test files need. So a
// process keeps its servers, and empties them between files. They end when it does.
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from '@netloom/io/http';
import { startServers, type ControlPlane, type ControlPlaneOptions } from '../start.js';
import { takeSnapshot } from './etcd-snapshot.js';

export interface BorrowedPlane extends ControlPlane {
  /** Puts back as at the start what etcd holds under these prefixes, such as `pods/default/`. */
  restore(resources: readonly string[]): Promise<void>;
}

/** Each takes 400 MB. */
const MAX_IDLE = 2;

/** With every core busy, one thread and fewer collections save a fifth of the servers' CPU. */
const THRIFTY = { GOMAXPROCS: '1', GOGC: '400', GODEBUG: 'gcshrinkstackoff=1' };

// Global, since a file that mocks a module loads this one anew.
const pool = globalThis as { idleControlPlanes?: Awaited<ReturnType<typeof startReusable>>[] };
const idle = (pool.idleControlPlanes ??= []);

/** As `startControlPlane`, but `stop` empties the server and keeps it for the next caller. */
export async function borrowControlPlane(
  options: ControlPlaneOptions = {},
): Promise<BorrowedPlane> {
  const flags = String(options.apiServerArgs ?? []);
  const at = idle.findIndex((candidate) => candidate.flags === flags);
  const server = at < 0 ? await startReusable(options, flags) : idle.splice(at, 1)[0]!;

  async function giveBack() {
    await server.empty();
    idle.push(server);
    if (idle.length > MAX_IDLE) await idle.shift()!.plane.stop();
  }
  let givenBack: Promise<void> | undefined;
  return { ...server.plane, restore: server.restore, stop: () => (givenBack ??= giveBack()) };
}

async function startReusable(options: ControlPlaneOptions, flags: string) {
  const { plane, etcdUrl } = await startServers({ ...options, goSettings: THRIFTY });
  const { restore } = await takeSnapshot(etcdUrl);
  const builtInGroups = await groupsOf(plane);
  async function empty() {
    await restore();
    // The server takes a moment to stop serving the resources of a CRD that has gone.
    const signal = AbortSignal.timeout(60_000);
    while ((await groupsOf(plane)) !== builtInGroups) await sleep(50, undefined, { signal });
  }
  return { plane, flags, restore, empty };
}

async function groupsOf({ server, ca, token }: ControlPlane) {
  const headers = { authorization: `Bearer ${token}` };
  return text(await send(new URL('/apis', server), { ca, headers, agent: false }));
}

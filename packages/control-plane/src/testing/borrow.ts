// An API server takes two seconds of CPU to start, which is more than most test files need. So a
// process keeps its server, and empties it between files. It ends when the process does.
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from '@netloom/io/http';
import { once } from '@netloom/io/memo';
import { startServers, type ControlPlane, type ControlPlaneOptions } from '../start.js';
import { takeSnapshot } from './etcd-snapshot.js';

export interface BorrowedPlane extends ControlPlane {
  /** Puts back as at the start what etcd holds under these prefixes, such as `pods/default/`. */
  restore(resources: readonly string[]): Promise<void>;
}

/** With every core busy, one thread and fewer collections save a fifth of the servers' CPU. */
const THRIFTY = { GOMAXPROCS: '1', GOGC: '400', GODEBUG: 'gcshrinkstackoff=1' };
/** Without a controller manager, nothing would lift the taint that this admission gives a new Node. */
const UNTAINTED = '--disable-admission-plugins=TaintNodesByCondition';

// Global, since a file that mocks a module loads this one anew.
const pool = globalThis as { idleControlPlanes?: Awaited<ReturnType<typeof startReusable>>[] };
const idle = (pool.idleControlPlanes ??= []);

/** As `startControlPlane`, but unless it has flags of its own, `stop` keeps it for the next caller. */
export async function borrowControlPlane(
  options: ControlPlaneOptions = {},
): Promise<BorrowedPlane> {
  if (options.apiServerArgs?.length) return (await startReusable(options)).plane;
  const server = idle.pop() ?? (await startReusable(options));
  const giveBack = once(() => server.empty().then(() => void idle.push(server)));
  return { ...server.plane, stop: giveBack };
}

async function startReusable({ apiServerArgs = [], ...options }: ControlPlaneOptions) {
  const { plane, etcdUrl } = await startServers({
    ...options,
    apiServerArgs: [UNTAINTED, ...apiServerArgs],
    goSettings: THRIFTY,
  });
  const { restore } = await takeSnapshot(etcdUrl);
  const builtInGroups = await groupsOf(plane);
  async function empty() {
    await restore();
    // The server takes a moment to stop serving the resources of a CRD that has gone.
    const signal = AbortSignal.timeout(60_000);
    while ((await groupsOf(plane)) !== builtInGroups) await sleep(50, undefined, { signal });
  }
  return { plane: { ...plane, restore }, empty };
}

async function groupsOf({ server, ca, token }: ControlPlane) {
  const headers = { authorization: `Bearer ${token}` };
  return text(await send(new URL('/apis', server), { ca, headers, agent: false }));
}

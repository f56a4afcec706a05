// What is done to a world, in this order.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '../daemon.js';
import { CHURN_MINUTES } from './sizes.js';
import { nodesAreInitialised, untilCalm, untilServed } from './state.js';
import type { World } from './world.js';

const MINUTE_MS = 60_000;
/** Longer than the controller ever holds work back. */
const CALM_MS = 4000;

/** From the first Node's registration to the last's initialisation. Routes are off: each takes a write. */
export async function initialise(
  world: World,
): Promise<{ seconds: number; calls: number; peakMb: number }> {
  const { cloud, cluster, size } = world;
  const machines = world.boot(size.nodes);
  const daemon = await world.startController('--configure-cloud-routes=false');
  const began = performance.now();
  await world.register(machines);
  await daemon.during(cluster.until('the Nodes', () => nodesAreInitialised(world)));
  const seconds = (performance.now() - began) / 1000;
  return { seconds, calls: cloud.requests().length, peakMb: daemon.peakMb() };
}

/** Starts a controller with every loop, whose periodic work is all due once a minute. */
export async function serve(world: World): Promise<Daemon> {
  const daemon = await world.startController(
    '--node-status-update-frequency=1m',
    '--service-repair-period=1m',
  );
  for (let index = 0; index < world.size.services; index++) {
    await world.cluster.addService(`web-${index}`, [{ port: 80, nodePort: 30_000 + index }]);
  }
  await daemon.during(untilServed(world));
  return daemon;
}

/** Resolves to the writes that Octavia got. */
export async function addOneNode(world: World): Promise<number> {
  const { cloud } = world;
  cloud.clearRequests();
  await world.register(world.boot(1));
  await untilServed(world);
  await untilCalm(world, CALM_MS);
  return cloud.requests().filter(({ service, method }) => service === 'octavia' && method !== 'GET')
    .length;
}

/** Resolves to the calls. It begins in a lull, so that neither end cuts through a loop's pass. */
export async function quietMinute(world: World, signal: AbortSignal): Promise<number> {
  await untilCalm(world, CALM_MS);
  world.cloud.clearRequests();
  await sleep(MINUTE_MS, undefined, { signal });
  return world.cloud.requests().length;
}

/** Replaces a tenth of the nodes each minute. Resolves to each minute's highest resident memory. */
export async function churn(world: World, daemon: Daemon, signal: AbortSignal): Promise<number[]> {
  const count = world.size.nodes / 10;

  async function replace(): Promise<void> {
    await Promise.all([world.lose(count), world.register(world.boot(count))]);
    await untilServed(world);
  }

  async function watchMemory(): Promise<number> {
    const samples: number[] = [];
    for (const end = performance.now() + MINUTE_MS; performance.now() < end;) {
      await sleep(250, undefined, { signal });
      samples.push(daemon.residentMb());
    }
    return Math.max(...samples);
  }

  const minutes: number[] = [];
  while (minutes.length < CHURN_MINUTES) {
    // The log holds every body.
    world.cloud.clearRequests();
    const [residentMb] = await Promise.all([watchMemory(), replace()]);
    minutes.push(residentMb);
  }
  return minutes;
}

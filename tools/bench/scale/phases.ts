// What is done to a testbed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '../daemon.js';
import { CHURN_MINUTES } from './sizes.js';
import { nodesAreInitialised, untilAdmitted, untilIdle, untilServed } from './state.js';
import type { Testbed } from './testbed.js';

const MINUTE_MS = 60_000;
/** Longer than the controller ever holds work back. */
const IDLE_MS = 4000;
const NO_ROUTES = '--configure-cloud-routes=false';

/** From the first Node's registration to the last's initialisation. Routes are off: each takes a write. */
export async function initialise(
  testbed: Testbed,
): Promise<{ seconds: number; calls: number; peakMb: number }> {
  const { cloud, cluster, size } = testbed;
  const machines = testbed.boot(size.nodes);
  const daemon = await testbed.startController(NO_ROUTES);
  const began = performance.now();
  await testbed.register(machines);
  await daemon.during(cluster.until('the Nodes', () => nodesAreInitialised(testbed)));
  const seconds = (performance.now() - began) / 1000;
  return { seconds, calls: cloud.requests().length, peakMb: daemon.peakMb() };
}

/** Starts a controller with every loop, whose periodic work is all due once a minute. */
export async function serve(testbed: Testbed): Promise<Daemon> {
  const daemon = await testbed.startController(
    '--node-status-update-frequency=1m',
    '--service-repair-period=1m',
  );
  await addServices(testbed);
  await daemon.during(untilServed(testbed));
  return daemon;
}

async function addServices({ cluster, size }: Testbed): Promise<void> {
  for (let index = 0; index < size.services; index++) {
    const ports = Array.from({ length: size.ports }, (_, n) => ({
      port: 80 + n,
      nodePort: 30_000 + index * size.ports + n,
    }));
    await cluster.addService(`web-${index}`, ports);
  }
}

/** Serves the Services, and resolves to all the calls that one more node then costs. It needs managed groups. */
export async function joinServices(testbed: Testbed): Promise<number> {
  const admit = async (): Promise<void> => {
    await untilAdmitted(testbed);
    await untilIdle(testbed, IDLE_MS);
  };
  await testbed.register(testbed.boot(testbed.size.nodes));
  const daemon = await testbed.startController(NO_ROUTES);
  await addServices(testbed);
  await daemon.during(admit());
  testbed.cloud.clearRequests();
  await testbed.register(testbed.boot(1));
  await daemon.during(admit());
  return testbed.cloud.requests().length;
}

/** Resolves to the writes that Octavia got. */
export async function addOneNode(testbed: Testbed): Promise<number> {
  const { cloud } = testbed;
  cloud.clearRequests();
  await testbed.register(testbed.boot(1));
  await untilServed(testbed);
  await untilIdle(testbed, IDLE_MS);
  return cloud.requests().filter(({ service, method }) => service === 'octavia' && method !== 'GET')
    .length;
}

/** Resolves to the calls. It begins in a lull, so that neither end cuts through a loop's pass. */
export async function quietMinute(testbed: Testbed, signal: AbortSignal): Promise<number> {
  await untilIdle(testbed, IDLE_MS);
  testbed.cloud.clearRequests();
  await sleep(MINUTE_MS, undefined, { signal });
  return testbed.cloud.requests().length;
}

/** Replaces a tenth of the nodes each minute. Resolves to each minute's highest resident memory. */
export async function churn(
  testbed: Testbed,
  daemon: Daemon,
  signal: AbortSignal,
): Promise<number[]> {
  const count = testbed.size.nodes / 10;

  async function replace(): Promise<void> {
    await Promise.all([testbed.lose(count), testbed.register(testbed.boot(count))]);
    await untilServed(testbed);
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
    testbed.cloud.clearRequests();
    const [residentMb] = await Promise.all([watchMemory(), replace()]);
    minutes.push(residentMb);
  }
  return minutes;
}

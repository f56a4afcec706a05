// The cloud controller at 1,000 nodes and at a tenth of that, on the simulated cloud.
import type { Daemon } from '../daemon.js';
import { A_TENTH, NETLOOM } from '../figure.js';
import { alternate, type Bench, type Suite } from '../suite.js';
import { figuresOf, type SoakResult, type ScaleUpResult } from './figures.js';
import { addOneNode, churn, initialise, quietMinute, serve } from './phases.js';
import {
  CHURN_MINUTES,
  FEW_OTHER_SERVERS,
  FULL,
  MANY_OTHER_SERVERS,
  TENTH,
  type Size,
} from './sizes.js';
import { startTestbed, type Testbed } from './testbed.js';

interface Running {
  readonly testbed: Testbed;
  readonly daemon: Daemon;
}

export const scale: Suite = async (bench) => {
  const testbeds: Testbed[] = [];
  /** The last round's, which go on to the long phases. */
  const kept = new Map<string, Running>();
  const turns = new Map<string, number>();

  const contestant = (name: string, size: Size) => async (): Promise<ScaleUpResult> => {
    const testbed = await startTestbed(bench, size);
    testbeds.push(testbed);
    const initialised = await initialise(testbed);
    const daemon = await serve(testbed);
    const writes = await daemon.during(addOneNode(testbed));
    const peakMb = Math.max(initialised.peakMb, daemon.peakMb());
    turns.set(name, (turns.get(name) ?? 0) + 1);
    if (turns.get(name) === bench.rounds) kept.set(name, { testbed, daemon });
    else await testbeds.pop()?.stop();
    return { ...initialised, writes, peakMb };
  };

  try {
    const scaleUpResults = await alternate(bench, {
      [NETLOOM]: contestant(NETLOOM, FULL),
      [A_TENTH]: contestant(A_TENTH, TENTH),
    });
    bench.progress(`three quiet minutes, then ${CHURN_MINUTES} of churn, at both sizes`);
    const soakResults = [...kept].map(async ([name, running]): Promise<[string, SoakResult[]]> => [
      name,
      [await soak(bench, running)],
    ]);
    return figuresOf(scaleUpResults, Object.fromEntries(await Promise.all(soakResults)));
  } finally {
    await Promise.all(testbeds.map((testbed) => testbed.stop()));
  }
};

async function soak({ signal }: Bench, { testbed, daemon }: Running): Promise<SoakResult> {
  const { nodes } = testbed.size;
  testbed.addOtherServers(nodes * FEW_OTHER_SERVERS);
  // The first minute also has the first sweep, which would hide as many added calls.
  await daemon.during(quietMinute(testbed, signal));
  const quietAmongFew = await daemon.during(quietMinute(testbed, signal));
  testbed.addOtherServers(nodes * (MANY_OTHER_SERVERS - FEW_OTHER_SERVERS));
  const quietAmongMany = await daemon.during(quietMinute(testbed, signal));
  const residentMb = await daemon.during(churn(testbed, daemon, signal));
  return { quietAmongFew, quietAmongMany, residentMb, peakMb: daemon.peakMb() };
}

// The cloud controller at 1,000 nodes and at a tenth of that, on the simulated cloud.
import type { Daemon } from '../daemon.js';
import { A_TENTH, NETLOOM } from '../figure.js';
import { alternate, type Bench, type Suite } from '../suite.js';
import { figuresOf, type Endurance, type Growth } from './figures.js';
import { addOneNode, churn, initialise, quietMinute, serve } from './phases.js';
import { CHURN_MINUTES, FEW_STRANGERS, FULL, MANY_STRANGERS, TENTH, type Size } from './sizes.js';
import { startWorld, type World } from './world.js';

interface Running {
  readonly world: World;
  readonly daemon: Daemon;
}

export const scale: Suite = async (bench) => {
  const worlds: World[] = [];
  /** The last round's, which go on to the long phases. */
  const kept = new Map<string, Running>();
  const turns = new Map<string, number>();

  const contestant = (name: string, size: Size) => async (): Promise<Growth> => {
    const world = await startWorld(bench, size);
    worlds.push(world);
    const initialised = await initialise(world);
    const daemon = await serve(world);
    const writes = await daemon.during(addOneNode(world));
    const peakMb = Math.max(initialised.peakMb, daemon.peakMb());
    turns.set(name, (turns.get(name) ?? 0) + 1);
    if (turns.get(name) === bench.rounds) kept.set(name, { world, daemon });
    else await worlds.pop()?.stop();
    return { ...initialised, writes, peakMb };
  };

  try {
    const growth = await alternate(bench, {
      [NETLOOM]: contestant(NETLOOM, FULL),
      [A_TENTH]: contestant(A_TENTH, TENTH),
    });
    bench.progress(`two quiet minutes, then ${CHURN_MINUTES} of churn, at both sizes`);
    const endurance = [...kept].map(async ([name, running]): Promise<[string, Endurance[]]> => [
      name,
      [await endure(bench, running)],
    ]);
    return figuresOf(growth, Object.fromEntries(await Promise.all(endurance)));
  } finally {
    await Promise.all(worlds.map((world) => world.stop()));
  }
};

async function endure({ signal }: Bench, { world, daemon }: Running): Promise<Endurance> {
  const { nodes } = world.size;
  world.addStrangers(nodes * FEW_STRANGERS);
  const quietAmongFew = await daemon.during(quietMinute(world, signal));
  world.addStrangers(nodes * (MANY_STRANGERS - FEW_STRANGERS));
  const quietAmongMany = await daemon.during(quietMinute(world, signal));
  const residentMb = await daemon.during(churn(world, daemon, signal));
  return { quietAmongFew, quietAmongMany, residentMb, peakMb: daemon.peakMb() };
}

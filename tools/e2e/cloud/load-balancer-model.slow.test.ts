// Random sequences of changes, look-alikes and faults. CONTRIBUTING.md describes the method.
import { useCluster } from '@netloom/cloud-controller/testing';
import { afterAll, beforeAll, it, vi } from 'vitest';
import { runSequence } from './testing/model/run.js';
import { drawSequence } from './testing/model/sequence.js';

const RUNS = Number(process.env.NETLOOM_MODEL_RUNS ?? 5);
const FIRST_SEED = Number(process.env.NETLOOM_MODEL_SEED ?? 1);

const cluster = useCluster();

// The clocks move only when a sequence says so, so a slow machine lets no stated wait run out.
beforeAll(() => void vi.useFakeTimers({ toFake: ['Date', 'performance'] }));
afterAll(() => void vi.useRealTimers());

it.for(Array.from({ length: RUNS }, (_, index) => FIRST_SEED + index))(
  'load balancers converge and harm nothing, with seed %i',
  { timeout: 600_000 },
  async (seed) => {
    const sequence = drawSequence(seed);
    const trace: string[] = [];
    await runSequence(cluster, sequence, trace).catch((error: Error) => {
      error.message = [
        error.message,
        `To draw this sequence again: NETLOOM_MODEL_SEED=${seed} NETLOOM_MODEL_RUNS=1`,
        ...[sequence.setup, ...sequence.steps].map((part) => JSON.stringify(part)),
        'What happened:',
        ...trace,
      ].join('\n');
      throw error;
    });
  },
);

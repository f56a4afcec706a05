// Random sequences of changes, look-alikes and faults. CONTRIBUTING.md describes the method.
import { useCluster } from '@netloom/addons/testing';
import { it } from 'vitest';
import { runSequence } from './testing/model.js';
import { drawSequence } from './testing/sequence.js';

const RUNS = Number(process.env.NETLOOM_MODEL_RUNS ?? 7);
const FIRST_SEED = Number(process.env.NETLOOM_MODEL_SEED ?? 1);

const cluster = useCluster();

it.for(Array.from({ length: RUNS }, (_, index) => FIRST_SEED + index))(
  'add-ons converge and harm nothing, with seed %i',
  async (seed) => {
    const trace: string[] = [];
    await runSequence(cluster, drawSequence(seed), trace).catch((error: Error) => {
      const again = `To draw this sequence again: NETLOOM_MODEL_SEED=${seed} NETLOOM_MODEL_RUNS=1`;
      error.message = [error.message, again, 'What happened:', ...trace].join('\n');
      throw error;
    });
  },
);

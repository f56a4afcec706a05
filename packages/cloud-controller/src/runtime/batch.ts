import type { Runtime } from './context.js';
import { createPacer, pause } from './time.js';

interface Waiter<In, Out> {
  readonly input: In;
  resolve(output: Out): void;
  reject(error: unknown): void;
}

/** So many questions within one look, which is a second by default, are a flood. */
const FLOOD = 50;
const MOST_LOOKS = 20;

/** Joins single questions into calls of `askAll`, one at a time. It gives an answer for each, in order. */
export function createBatcher<In, Out>(
  runtime: Runtime,
  askAll: (inputs: readonly In[]) => Promise<readonly Out[]>,
): (input: In) => Promise<Out> {
  const pace = createPacer(runtime);
  const waiting: Waiter<In, Out>[] = [];
  let busy = false;

  /** A flood's answers would mostly queue for the API server, and the cloud gives them far cheaper at once. */
  async function outwaitFlood(): Promise<void> {
    for (let seen = 0, looks = 0; waiting.length - seen >= FLOOD && looks < MOST_LOOKS; looks++) {
      seen = waiting.length;
      await pause(runtime.timing.mostGatherMs / 3, runtime.signal);
    }
    runtime.signal.throwIfAborted();
  }

  async function drain(): Promise<void> {
    busy = true;
    for (let isFirst = true; waiting.length > 0; isFirst = false) {
      let batch: Waiter<In, Out>[] | undefined;
      try {
        const outputs = await pace(async () => {
          if (!isFirst) await outwaitFlood();
          batch = waiting.splice(0);
          return askAll(batch.map(({ input }) => input));
        });
        batch?.forEach(({ resolve }, index) => resolve(outputs[index] as Out));
      } catch (error) {
        for (const { reject } of batch ?? waiting.splice(0)) reject(error);
      }
    }
    busy = false;
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      if (!busy) void drain();
    });
}

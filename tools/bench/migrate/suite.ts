// Weave to Calico on three real nodes, with stand-in data planes, under load.
import { deepStrictEqual, strictEqual } from 'node:assert';
import { join } from 'node:path';
import type { MigrationResult } from '@netloom/rollout';
import { PROVIDERS, startCluster } from '../../e2e/migration/testing/cluster.js';
import { startLoad, startService } from '../../e2e/migration/testing/load.js';
import { netloomImage, type NetloomImage } from '../../e2e/testing/lab/image.js';
import { installKubeLab } from '../../e2e/testing/lab/kube-lab.js';
import { NETLOOM, type Figure } from '../figure.js';
import { alternate, type Bench, type Suite } from '../suite.js';

interface Times {
  readonly slowestTurn: number;
  readonly whole: number;
}

export const migrate: Suite = async (bench) => {
  installKubeLab();
  bench.progress('building the image');
  const image = await netloomImage(join(bench.scratch, 'netloom.tar'));
  const { [NETLOOM]: rounds = [] } = await alternate(bench, {
    [NETLOOM]: () => migrateOnce(bench, image),
  });
  const figure = (name: string, key: keyof Times): Figure => ({
    name,
    unit: 's',
    samples: { [NETLOOM]: rounds.map((round) => round[key]) },
    target: { atMost: 30 },
  });
  return [
    figure("the slowest node's turn, less its drain", 'slowestTurn'),
    figure('the whole command, less the drains, for each node', 'whole'),
  ];
};

async function migrateOnce({ netloom }: Bench, image: NetloomImage): Promise<Times> {
  const { lab, nodes, migrate } = await startCluster(image, ['weave', 'calico'], {
    program: netloom,
  });
  try {
    const tally = await startLoad(lab, nodes, await startService(lab));
    const start = performance.now();
    const { stderr, result } = await migrate(PROVIDERS.calico.spec);
    const seconds = (performance.now() - start) / 1000;
    strictEqual(result?.state, 'done', stderr);
    deepStrictEqual((await tally()).lost, []);
    const { moved }: MigrationResult = result;
    const draining = moved.reduce((sum, node) => sum + node.drainSeconds, 0);
    return {
      slowestTurn: Math.max(...moved.map((node) => node.seconds - node.drainSeconds)),
      whole: (seconds - draining) / nodes.length,
    };
  } finally {
    await lab.stop();
  }
}

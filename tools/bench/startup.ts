import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { NETLOOM, type Figure } from './figure.js';
import { alternate, samplesOf, type Suite } from './suite.js';
import { timed } from './timed.js';

const BARE = 'node -e 0';
/** Runs this short are noisy, and cheap. */
const RUNS_PER_ROUND = 10;

const CLUSTER = {
  apiVersion: 'kops.k8s.io/v1alpha2',
  kind: 'Cluster',
  metadata: { name: 'bench' },
  spec: {
    kubernetesVersion: '1.34.3',
    nonMasqueradeCIDR: '100.64.0.0/10',
    networking: { calico: {} },
  },
};

const COMMANDS = [
  { name: '--version', args: ['--version'], prints: /^\d+\.\d+\.\d+/, atMost: 2.5 },
  {
    name: 'render, Calico',
    args: ['render', '-f', 'cluster.json'],
    prints: /^kind: DaemonSet\nmetadata:\n {2}name: calico-node$/m,
    atMost: 6,
  },
];

export const startup: Suite = async (bench) => {
  const { scratch: home, signal, netloom } = bench;
  await writeFile(join(home, 'cluster.json'), JSON.stringify(CLUSTER));
  const node = (args: string[], prints: RegExp) => async (): Promise<number> => {
    const { seconds, stdout } = await timed({ words: [process.execPath, ...args], home }, signal);
    if (!prints.test(stdout)) throw new Error(`${args.join(' ')} did not print ${prints}.`);
    return seconds;
  };

  const quietly = { ...bench, rounds: bench.rounds * RUNS_PER_ROUND, progress: () => undefined };
  const figures: Figure[] = [];
  for (const { name, args, prints, atMost } of COMMANDS) {
    const results = await alternate(quietly, {
      [NETLOOM]: node([netloom, ...args], prints),
      [BARE]: node(['-e', '0'], /^$/),
    });
    const samples = samplesOf(results, (seconds) => seconds * 1000);
    figures.push({ name, unit: 'ms', samples, target: { atMost, times: BARE } });
  }
  return figures;
};

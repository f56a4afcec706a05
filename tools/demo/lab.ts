// `npm run demo:lab`: Weave to Calico on three real nodes, under load.
import { join } from 'node:path';
import { PROVIDERS, startCluster } from '../e2e/migration/testing/cluster.js';
import { startLoad, startService } from '../e2e/migration/testing/load.js';
import { netloomImage } from '../e2e/testing/lab/image.js';
import { installKubeLab } from '../e2e/testing/lab/kube-lab.js';
import { isRealWeave } from '../e2e/testing/lab/stand-ins/weave.js';
import { netloomIn, PROGRAM, runDemo, say, signal } from './terminal.js';

const STAND_INS = [
  'The control plane, kubelets, containerd, kube-proxy and packets are real.',
  isRealWeave
    ? "Weave's own daemon runs, from NETLOOM_LAB_IMAGES. Calico's data plane is a stand-in."
    : "The data planes are stand-ins: neither Weave's nor Calico's own daemons run here.",
];

async function migrateUnderLoad(folder: string): Promise<{ answered: number; lost: string[] }> {
  say('Preparing the lab', "The first run installs its programs and builds Netloom's image.");
  installKubeLab();
  const image = await netloomImage(join(folder, 'netloom.tar'));

  say('1. Start three nodes on Weave', ...STAND_INS);
  const cluster = await startCluster(image, ['weave', 'calico'], { program: PROGRAM, signal });
  const { lab, nodes } = cluster;

  async function showNetworks(expected: string): Promise<void> {
    const networks = await cluster.networks();
    for (const { name } of nodes) {
      const found = networks[name] ?? 'no network';
      console.log(`The pods on ${name} have their addresses from ${found}.`);
      if (found !== expected) throw new Error(`They should all be from ${expected}.`);
    }
  }

  try {
    say(
      '2. Put a Service under load',
      'It has three pods. A pod on each node, and one node itself, call it about ten times a second.',
      'Each call is a new connection, with no retry. It is lost unless it is answered within 2 s.',
    );
    const tally = await startLoad(lab, nodes, await startService(lab));
    await showNetworks('weave');

    say('3. Migrate to Calico, one node at a time');
    const netloom = netloomIn({ cwd: folder, kubeconfig: lab.kubeconfig });
    await netloom.run(...cluster.flagsFor(PROVIDERS.calico.spec));
    console.log();
    await showNetworks('calico');
    return await tally();
  } finally {
    await lab.stop();
    console.log('\nThe lab is stopped.');
  }
}

await runDemo(async (folder) => {
  if (process.argv.length > 2) throw new Error('Usage: npm run demo:lab');
  const { answered, lost } = await migrateUnderLoad(folder);
  say('Result', ...STAND_INS, ...lost.slice(0, 10));
  if (lost.length > 0)
    console.log('On a busy machine, a call can also time out waiting for the CPU.');
  console.log(`${answered + lost.length} calls made, ${lost.length} lost.`);
  if (lost.length > 0 || answered === 0) process.exitCode = 1;
});

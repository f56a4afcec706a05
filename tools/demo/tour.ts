// From a CNI that kubectl installed, to a change and its rollback.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { inspect, isDeepStrictEqual, styleText } from 'node:util';
import type { ControlPlane } from '@netloom/control-plane';
import { connect } from '@netloom/kube';
import { netloomIn, program, say } from './terminal.js';
import { plainManifest, readWeave, type Weave } from './weave.js';

const FILE = 'cluster.yaml';

export async function tour(plane: ControlPlane, cwd: string): Promise<void> {
  const { kubeconfig } = plane;
  if (!plane.kubectl) {
    throw new Error('The demo needs kubectl. Put it beside your kube-apiserver, or on the PATH.');
  }
  const cache = `--cache-dir=${join(cwd, 'cache')}`;
  const kubectl = program('kubectl', [plane.kubectl, cache], { cwd, kubeconfig });
  const netloom = netloomIn({ cwd, kubeconfig });
  const items = await plainManifest();
  const kube = await connect({ kubeconfig });
  const read = (): Promise<Weave> => readWeave(kube, items);

  try {
    say('1. Start from a cluster whose network kubectl installed', 'Here it is Weave Net.');
    const manifest = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    await writeFile(join(cwd, 'weave-net.json'), manifest);
    await kubectl.run('apply', '-f', 'weave-net.json');
    const original = await read();
    confirm(
      `kubectl owns all ${items.length} objects, and none has a mark of Netloom's.`,
      [original.managers, original.mentionsNetloom],
      [['kubectl-client-side-apply'], false],
    );

    say('2. Import', 'Netloom writes the cluster file that describes what is installed.');
    const imported = await netloom.save(FILE, 'import');
    console.log(imported.trimEnd());
    confirm(
      `CONN_LIMIT is ${original.connLimit}, as the file says, and the import changed nothing.`,
      [/connLimit: (\d+)/.exec(imported)?.[1], await read()],
      [original.connLimit, original],
    );

    say('3. Plan', 'The plan shows what an apply would do.');
    await netloom.run('plan', '-f', FILE);
    confirm('the plan changed none of the objects.', await read(), original);

    say('4. Apply', 'Netloom shows the plan again, and takes the objects over.');
    await netloom.run('apply', '-f', FILE, '--yes');
    const adopted = await read();
    confirm(
      'Netloom owns the same objects. The pod template is unchanged, so no pod would restart.',
      [adopted.managers, adopted.uids, adopted.template],
      [['netloom'], original.uids, original.template],
    );

    say('5. Change an option', `In ${FILE}, connLimit goes from ${original.connLimit} to 200.`);
    await writeFile(join(cwd, FILE), imported.replace(/connLimit: .*/, 'connLimit: 200'));
    await netloom.run('apply', '-f', FILE, '--yes');
    confirm('CONN_LIMIT is now 200.', (await read()).connLimit, '200');

    say('6. Roll back', 'Each apply is stored in the cluster as a release, so this needs no file.');
    await netloom.run('rollback', 'networking.weave', '--yes');
    await netloom.run('history', 'networking.weave');
    confirm(
      `CONN_LIMIT is ${original.connLimit} again, in the very pod template that kubectl installed.`,
      (await read()).template,
      original.template,
    );

    say(
      'What to try next',
      'npm start -- FILE   applies your own cluster file to a control plane like this one',
      'npm run demo:lab    migrates real nodes to another CNI under load (needs root on Debian)',
    );
  } finally {
    kube.close();
  }
}

/** Prints a claim only if the API server bears it out. */
function confirm(claim: string, found: unknown, expected: unknown): void {
  if (!isDeepStrictEqual(found, expected)) {
    const show = (value: unknown): string => inspect(value, { depth: null });
    throw new Error(
      `This should be true, but is not: ${claim}\nExpected: ${show(expected)}\nFound: ${show(found)}`,
    );
  }
  console.log(`\n${styleText('green', `Read back from the API server: ${claim}`)}`);
}

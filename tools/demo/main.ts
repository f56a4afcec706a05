// `npm start`: the built CLI against a throw-away real control plane.
import { resolve } from 'node:path';
import { startControlPlane, type ControlPlane } from '@netloom/control-plane';
import { netloomIn, ROOT, runDemo, say, signal } from './terminal.js';
import { tour } from './tour.js';

async function withControlPlane(use: (plane: ControlPlane) => Promise<void>): Promise<void> {
  say('Starting a throw-away etcd and kube-apiserver');
  const plane = await startControlPlane({ signal, onProgress: console.log });
  try {
    console.log(`Listening on ${plane.server}. It has no nodes, so no pod will start.`);
    await use(plane);
  } finally {
    await plane.stop();
    console.log('\nThe control plane is stopped and its data is gone.');
  }
}

async function applyOwnFile(location: string): Promise<void> {
  // npm runs scripts in the repository's root, and keeps the user's own directory in INIT_CWD.
  const isPath = location !== '-' && !/^[a-z][a-z0-9+.-]+:/i.test(location);
  const file = isPath ? resolve(process.env.INIT_CWD ?? '.', location) : location;
  // A mistake should show before the wait for a control plane. Standard input can be read only once.
  if (file !== '-') await netloomIn({ cwd: ROOT }).run('validate', '-f', file);
  await withControlPlane(async ({ kubeconfig }) => {
    const netloom = netloomIn({ cwd: ROOT, kubeconfig });
    await netloom.run('apply', '-f', file, '--yes');
    await netloom.run('status');
  });
}

await runDemo(async (folder) => {
  const [file, ...others] = process.argv.slice(2);
  if (others.length > 0) throw new Error('Usage: npm start [-- FILE]');
  await (file === undefined
    ? withControlPlane((plane) => tour(plane, folder))
    : applyOwnFile(file));
});

// Runs once before all lab files.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { bundleCli } from '../bundle.js';
import { installKubeLab } from './kube-lab.js';
import { serveOpenStack } from './openstack-setup.js';

declare module 'vitest' {
  interface ProvidedContext {
    /** The entry of the built `netloom` program. */
    netloom: string;
    /** Where this run's image goes, once a file asks for it. */
    imageArchive: string;
    /** The socket at which a file asks for the OpenStack lab. */
    openstackSocket: string;
  }
}

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  installKubeLab();
  const folder = mkdtempSync(join(tmpdir(), 'netloom-bundle-'));
  // Ctrl-C skips a teardown function.
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  project.provide('netloom', await bundleCli(folder));
  project.provide('imageArchive', join(folder, 'netloom.tar'));
  const socket = join(folder, 'openstack.sock');
  project.provide('openstackSocket', socket);
  return serveOpenStack(socket);
}

import { readlinkSync } from 'node:fs';
import { NetloomError } from '@netloom/core';
import { openDisk, type Disk } from './disk.js';
import { attempt } from './errors.js';
import { read, run, type Read, type Run } from './run.js';

/**
 * The node's files as its init process sees them. Unlike a volume of `/`, this shows each mount as it
 * is now and keeps none of them busy. The last slash makes even `lstat` follow the link.
 */
const INIT_ROOT = '/proc/1/root/';
/** The pod is in the other two already. With `--pid`, nsenter would fork and swallow signals. */
const ENTER = ['nsenter', '--target=1', '--mount', '--uts', '--ipc', '--cgroup', '--'];

interface Access {
  readonly disk: Disk;
  readonly run: Run;
  readonly read: Read;
  locateInput(path: string): string;
}

/** The node, as a privileged pod with `hostPID` and `hostNetwork` reaches it. */
export function throughInit(): Access {
  // Without hostPID, process 1 is in this container, and the work would vanish with it.
  if (sharesWithInit('mnt') || !sharesWithInit('net')) {
    throw new NetloomError('not-in-agent-pod', 'This pod cannot see process 1 of its node.', {
      hint: 'The pod needs hostPID and hostNetwork, and no admission webhook may take them away. On the node itself, use "netloom node apply".',
    });
  }
  const disk = openDisk(INIT_ROOT, '');
  return {
    // The mounts that count are the node's, not this container's.
    disk: { ...disk, text: (path) => disk.text(path.replace(/^\/proc\/self\//, '/proc/1/')) },
    run: (command, signal) => run([...ENTER, ...command], signal),
    read: (command, signal) => read([...ENTER, ...command], signal),
    locateInput: (path) => disk.locate(path, { followLast: true }),
  };
}

function sharesWithInit(namespace: string): boolean {
  const of = (process: string): string =>
    attempt("read the namespaces of the node's process 1", () =>
      readlinkSync(`/proc/${process}/ns/${namespace}`),
    );
  return of('1') === of('self');
}

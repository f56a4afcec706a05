import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { NetloomError } from '@netloom/core';
import type { NodePlan, NodeRecord } from '../model/index.js';
import { openDisk, type Disk } from './disk.js';
import { attempt } from './errors.js';
import { statOf } from './locate.js';
import { throughInit } from './pod.js';
import { read, run, type Read, type Run } from './run.js';

/** All the I/O of a plan or an apply, apart from fetching the CNI plugins. */
export interface Machine {
  readonly root?: string;
  readonly manner: NodePlan['manner'];
  readonly disk: Disk;
  readonly run: Run;
  readonly read: Read;
  /** Writes in place, as a file below `/proc/sys` needs. */
  writeSysctl(path: string, value: string): void;
  /** Where this process finds a path that the operator gave, if that is not the path itself. */
  readonly locateInput?: (path: string) => string;
  now(): Date;
}

/** A machine as one plan or apply finds it. */
export interface NodeState extends Machine {
  readonly record: NodeRecord;
  readonly signal?: AbortSignal;
}

export function openMachine(folder: string | undefined, fromPod = false): Machine {
  if (folder !== undefined) return offline(folder);
  if (process.platform !== 'linux') {
    throw new NetloomError('unsupported-platform', 'A node has to run Linux.', {
      hint: 'To prepare the files for a Linux node on this machine, pass --root.',
    });
  }
  const access = fromPod ? throughInit() : { disk: openDisk('/'), run, read };
  const { disk } = access;
  return {
    ...access,
    // The test that sd_booted(3) makes.
    manner: disk.exists('/run/systemd/system') ? 'systemd' : 'direct',
    writeSysctl: (path, value) => writeFileSync(disk.locate(path), `${value}\n`, { flag: 'r+' }),
    now: () => new Date(),
  };
}

function offline(folder: string): Machine {
  const root = resolve(folder);
  // The root itself is the operator's own path, so a link there means what it does on this machine.
  const location = attempt(`read ${root}`, () => (existsSync(root) ? realpathSync(root) : root));
  const found = attempt(`read ${root}`, () => statOf(location));
  if (folder === '' || (found && !found.isDirectory())) {
    throw new NetloomError('invalid-root', `The root "${folder}" is not a folder.`);
  }
  const refuse = (): never => {
    throw new Error('Work on the running machine was planned under a root.');
  };
  const disk = openDisk(location);
  return {
    root,
    manner: 'offline',
    disk,
    run: refuse,
    read: refuse,
    writeSysctl: refuse,
    now: () => new Date(),
  };
}

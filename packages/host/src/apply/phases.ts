import { setImmediate as nextTurn } from 'node:timers/promises';
import { credentialIssuer } from '../credentials/files.js';
import { fileState } from '../files/paths.js';
import { isTemporary, type NodeState } from '../machine/index.js';
import { CACHE, CNI_BINARIES, CONTAINERD_CONFIG, sha256 } from '../model/index.js';
import type { ApplyNodeOptions } from '../model/index.js';
import type { Planning } from '../plan/plan.js';
import { recordBetween, writeRecord } from '../record/record.js';
import { execute, type Execution } from './execute.js';

export type ApplyContext = Planning & Execution & ApplyNodeOptions;

/** An apply may be killed anywhere in these: the record always lists all that it may have written. */
export async function runPhases(context: ApplyContext): Promise<void> {
  const { node, next } = context;
  sweep(node);
  await prepare(context);
  writeRecord(node.disk, recordBetween(node.record, next));
  await write(context);
  writeRecord(node.disk, next);
}

/** Removes the temporary files of an apply that was killed. */
function sweep({ disk, record }: NodeState): void {
  for (const name of disk.list(CACHE).filter(isTemporary)) disk.remove(`${CACHE}/${name}`);
  if (!record.pending) return;
  for (const path of Object.keys(record.paths)) disk.sweep(path);
  for (const name of Object.keys(record.binaries)) disk.sweep(`${CNI_BINARIES}/${name}`);
  if (record.containerd) disk.sweep(CONTAINERD_CONFIG, { followLast: true });
  for (const { file } of record.containerdFolders ?? []) disk.sweep(file, { followLast: true });
}

/** Downloads and signs before the first change, and completes the record with the results. */
async function prepare(context: ApplyContext): Promise<void> {
  const { node, input, next, contents } = context;
  const issue = credentialIssuer(input.ca, node.now());
  for (const operation of context.operations) {
    if (operation.type !== 'write-file') continue;
    const { path, content, change } = operation;
    if (typeof content === 'string') {
      contents.set(path, Buffer.from(content));
    } else if (content.from === 'cni-plugins') {
      const program = await context.readProgram(content.name, context);
      contents.set(path, program);
      next.binaries[content.name] = { digest: sha256(program), ...content.origin };
    } else {
      const text = await issue(content);
      contents.set(path, Buffer.from(text));
      next.paths[path] = { builder: change.builder, states: [fileState(text)] };
    }
  }
  context.signal?.throwIfAborted();
}

async function write(context: ApplyContext): Promise<void> {
  const { operations, signal, onEvent } = context;
  for (const operation of operations) {
    // Files are written synchronously, and a signal is only heard between turns.
    await nextTurn();
    signal?.throwIfAborted();
    onEvent?.({ type: 'change', change: operation.change });
    await execute(context, operation);
  }
}

import { once } from '@netloom/io/memo';
import { digestOf, NetloomError, type Diagnostic, type SourceFile } from '../../base/index.js';
import { decodeText } from '../../yaml/decode.js';
import { createAllowance } from '../../yaml/limits.js';
import type { Manifest } from '../model/channel.js';
import { parseObjects, type ObjectBudget } from './objects.js';

const MAX_BYTES = 64 * 2 ** 20;
const MAX_OBJECTS = 20_000;
const MAX_VALUES = 2_000_000;

/** Counts what the files of one channel hold, and refuses the one that goes over a limit. */
export interface Budget extends ObjectBudget {
  addFile(file: SourceFile): void;
}

export function createBudget(): Budget {
  let bytes = 0;
  let objects = 0;
  const tooLarge = (file: string, limit: string): NetloomError =>
    new NetloomError('channel-too-large', `${file} takes the channel past its limit of ${limit}.`, {
      hint: 'Split the add-ons among several channels.',
    });
  return {
    addFile(file) {
      bytes += file.bytes.length;
      if (bytes > MAX_BYTES) throw tooLarge(file.name, '64 MiB');
    },
    allowance: createAllowance('a channel', MAX_VALUES),
    addObject(file) {
      if (++objects > MAX_OBJECTS) throw tooLarge(file, '20,000 objects');
    },
  };
}

export function manifestOf(file: SourceFile, budget: Budget, statedHash?: string): Manifest {
  budget.addFile(file);
  const { name } = file;
  const text = decodeText(file);
  const digest = digestOf(text);
  const agrees = statedHash === undefined || hashAgrees(statedHash.toLowerCase(), digest, text);
  return {
    digest,
    text,
    warnings: agrees ? [] : [staleHash(name, digest)],
    objects: once(() => parseObjects(name, text, budget)),
  };
}

function hashAgrees(stated: string, digest: string, text: string): boolean {
  // A checkout on Windows may have changed the line ends since the hash was taken.
  const algorithm = stated.length === 40 ? 'sha1' : 'sha256';
  if (stated === digest || digestOf(text, algorithm) === stated) return true;
  // A piece at a time, as replacing millions of line ends at once takes gigabytes.
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start + 2 ** 16) + 1 || text.length;
    pieces.push(text.slice(start, end).split('\r\n').join('\n'));
    start = end;
  }
  return digestOf(pieces.join(''), algorithm) === stated;
}

function staleHash(file: string, digest: string): Diagnostic {
  return {
    severity: 'warning',
    code: 'manifest-hash-mismatch',
    message: `The channel's manifestHash does not match ${file}. Netloom uses the file's content.`,
    hint: `Set manifestHash to ${digest}; until then kOps' own tool may miss the change.`,
  };
}

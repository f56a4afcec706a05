import { invalid, type Access } from '../arguments.js';
import { CsiError } from '../status.js';
import type { Formatting } from './blank.js';
import { run } from './command.js';
import { growExt, prepareExt } from './ext.js';
import { mountDevice } from './mounts.js';
import { probe } from './probe.js';

interface Filesystem {
  /** None forces, so that mkfs keeps whatever guard it has of its own. */
  readonly mkfsArgs: readonly string[];
  readonly mountOptions: readonly string[];
  /** Runs before an existing filesystem is mounted for writing. */
  prepare?(device: string): Promise<void>;
  grow(device: string, path: string): Promise<unknown>;
}

const ext: Filesystem = {
  mkfsArgs: ['-q', '-m0'],
  mountOptions: [],
  grow: growExt,
  prepare: prepareExt,
};

const xfs: Filesystem = {
  mkfsArgs: ['-q'],
  // A clone has the UUID of its source, which may be mounted here too.
  mountOptions: ['nouuid'],
  grow: (_, path) => run('xfs_growfs', ['-d', path]),
};

const FILESYSTEMS = new Map(Object.entries({ ext2: ext, ext3: ext, ext4: ext, xfs }));
const KNOWN = [...FILESYSTEMS.keys()].join(', ');
const DEFAULT_TYPE = 'ext4';

const typeFor = ({ fsType }: Access): string => fsType || DEFAULT_TYPE;

export const canGrow = (fsType: string): boolean => FILESYSTEMS.has(fsType);

/** Whether a filesystem of type `found` serves one who asks for `wanted`. */
export function serves(found: string, wanted: string): boolean {
  const family = FILESYSTEMS.get(found);
  return wanted === '' || wanted === found || (!!family && family === FILESYSTEMS.get(wanted));
}

function refusal(device: string, reason: string): CsiError {
  return new CsiError('FAILED_PRECONDITION', `${device} was left as it is: ${reason}.`);
}

async function format(device: string, access: Access, formatting: Formatting): Promise<string> {
  if (access.readOnly) throw refusal(device, 'it has no filesystem, and the volume is read-only');
  const fsType = typeFor(access);
  const filesystem = FILESYSTEMS.get(fsType);
  if (!filesystem)
    throw invalid(
      `Cannot format as ${JSON.stringify(fsType)}. Use ${KNOWN}, or format it by hand.`,
    );
  await formatting.begin();
  await run(`mkfs.${fsType}`, [...filesystem.mkfsArgs, device]);
  return fsType;
}

/** The type of the filesystem on `device`, which is made only if the device is proven empty. */
async function ensureFilesystem(
  device: string,
  access: Access,
  formatting: Formatting,
): Promise<string> {
  const contents = await probe(device, await formatting.blank());
  if (contents.kind === 'empty') return format(device, access, formatting);
  if (contents.kind === 'unrecognized') {
    throw refusal(
      device,
      `it holds data with no known signature, near byte ${contents.offset}. If the volume has been used, recover its data. If it is new, run \`mkfs.${typeFor(access)} ${device}\` on this node, and the next try will mount it`,
    );
  }
  if (contents.kind === 'other') {
    throw refusal(device, `it holds ${contents.what}. Use it as a raw block volume, or wipe it`);
  }
  const { fsType } = contents;
  if (!serves(fsType, access.fsType)) {
    throw refusal(device, `it holds ${fsType}, not ${access.fsType}. Change the volume's fsType`);
  }
  if (!access.readOnly) await FILESYSTEMS.get(fsType)?.prepare?.(device);
  return fsType;
}

/** Gives the type of what it mounted. */
export async function formatAndMount(
  device: string,
  path: string,
  access: Access,
  formatting: Formatting,
): Promise<string> {
  const fsType = await ensureFilesystem(device, access, formatting);
  await formatting.end();
  const options = [...(FILESYSTEMS.get(fsType)?.mountOptions ?? []), access.readOnly ? 'ro' : 'rw'];
  await mountDevice(device, path, { fsType, options, userFlags: access.flags });
  return fsType;
}

/** Grows the filesystem that is mounted on `path` to fill its device. */
export async function grow(device: string, path: string, fsType: string): Promise<void> {
  const filesystem = FILESYSTEMS.get(fsType);
  if (!filesystem) throw invalid(`Cannot grow ${fsType}, only ${KNOWN}.`);
  await filesystem.grow(device, path);
}

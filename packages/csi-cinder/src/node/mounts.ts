import { lstat, readFile, realpath, rmdir, stat, unlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { CsiError } from '../status.js';
import { attempt, failure, run } from './command.js';
import { closeView, diskBehind } from './views.js';

export interface Mount {
  readonly path: string;
  readonly source: string;
  /** That of its filesystem, as `major:minor`. Unlike `source`, it is not a name that can be reused. */
  readonly deviceNumber: string;
  /** What was mounted, within its filesystem: `/vdb` for a raw device. */
  readonly root: string;
  readonly fsType: string;
  /** Those of this mount, not of its filesystem. */
  readonly options: readonly string[];
}

function unescape(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, octal: string) =>
    String.fromCharCode(parseInt(octal, 8)),
  );
}

function parseMountInfo(text: string): Mount[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const fields = line.split(' ').map(unescape);
      const [deviceNumber = '', root = '', path = '', options = ''] = fields.slice(2);
      const [fsType = '', source = ''] = fields.slice(fields.indexOf('-', 6) + 1);
      return { path, source, deviceNumber, root, fsType, options: options.split(',') };
    });
}

function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  return undefined;
}

async function allMounts(): Promise<Mount[]> {
  return parseMountInfo(await readFile('/proc/self/mountinfo', 'utf8'));
}

/** The uppermost mount on `path`. It is found even if its disk is gone and it cannot be read. */
export async function mountAt(path: string): Promise<Mount | undefined> {
  const real = await realpath(path).catch(async () => {
    const parent = await realpath(dirname(path)).catch(ifMissing);
    return parent && join(parent, basename(path));
  });
  return (await allMounts()).findLast((mount) => mount.path === real);
}

/** As `major:minor`, which Linux packs into two stretches of bits each. */
async function numberOf(path: string): Promise<string | undefined> {
  const found = await stat(path, { bigint: true }).catch(ifMissing);
  if (!found?.isBlockDevice()) return undefined;
  const { rdev } = found;
  return `${(rdev >> 8n) & 0xfffn}:${(rdev & 0xffn) | ((rdev >> 12n) & 0xfff00n)}`;
}

export async function isRawBlock(mount: Mount): Promise<boolean> {
  return (await numberOf(mount.path)) !== undefined;
}

/** The disk, if what is mounted is a read-only view of it. */
async function viewedBy({ root, path }: Mount): Promise<string | undefined> {
  const number = /^\/loop\d+$/.test(root) && (await numberOf(path));
  return number ? diskBehind(number) : undefined;
}

export async function viewsOf(device: string): Promise<string[]> {
  const views = new Set<string>();
  for (const mount of await allMounts()) {
    if ((await viewedBy(mount)) && (await isFrom(mount, device))) views.add(`/dev${mount.root}`);
  }
  return [...views];
}

/** Numbers are compared, since a disk has many names, and a name may pass to another disk. */
async function isFrom(mount: Mount, device: string): Promise<boolean> {
  // Some filesystems, such as Btrfs, have a number that is no disk's.
  const isVirtual = mount.deviceNumber.startsWith('0:');
  const mounted =
    (await numberOf((await viewedBy(mount)) ?? mount.path)) ??
    (isVirtual ? await numberOf(mount.source) : mount.deviceNumber);
  return mounted !== undefined && mounted === (await numberOf(device));
}

/** The name that the mount's disk had when it was mounted. */
export async function deviceNameOf(mount: Mount): Promise<string> {
  if (!(await isRawBlock(mount))) return mount.source;
  return (await viewedBy(mount)) ?? `/dev${mount.root}`;
}

/** The mount's disk, unless that is gone or cannot be read. */
async function liveDeviceOf(mount: Mount): Promise<string | undefined> {
  try {
    const device = await deviceNameOf(mount);
    return (await isFrom(mount, device)) ? device : undefined;
  } catch {
    return undefined;
  }
}

export async function assertFrom(
  mount: Mount,
  device: string,
  code: CsiError['code'],
): Promise<void> {
  if (await isFrom(mount, device)) return;
  throw new CsiError(
    code,
    `${mount.path} is mounted from another device than this volume's, ${device}. Unmount it first.`,
  );
}

export async function mountDevice(
  device: string,
  path: string,
  how: { fsType: string; options: readonly string[]; userFlags: readonly string[] },
): Promise<void> {
  // Ours come last, so that no flag undoes `ro`.
  const options = [...how.userFlags, ...how.options].join(',');
  const outcome = await attempt('mount', ['-t', how.fsType, '-o', options, device, path]);
  if (outcome.status === 0) return;
  if (how.userFlags.length === 0) throw failure('mount', outcome);
  // What mount says may quote a flag.
  throw new CsiError(
    'INTERNAL',
    `mount of ${device} as ${how.fsType} exited with ${outcome.status}. Check the volume's mount options; the node's kernel log has the reason.`,
  );
}

export async function bind(from: string, path: string, options: readonly string[]): Promise<void> {
  await run('mount', ['-o', ['bind', ...options].join(','), from, path]);
}

/** Leaves another volume's mount. One whose disk is gone is no volume's, and must be able to go. */
export async function unmount(
  path: string,
  isAnothers: (device: string) => Promise<boolean>,
): Promise<void> {
  for (let mount = await mountAt(path); mount; mount = await mountAt(path)) {
    const device = await liveDeviceOf(mount);
    if (device && (await isAnothers(device))) {
      throw new CsiError(
        'FAILED_PRECONDITION',
        `${path} was left mounted: its disk, ${device}, has another volume's serial. Check the path and the volume's ID.`,
      );
    }
    const isView = await viewedBy(mount).catch(() => undefined);
    await run('umount', [mount.path]);
    // Not before, since its number may at once pass to another disk.
    if (isView) await closeView(`/dev${mount.root}`);
  }
}

/** Removes what publishing makes, an empty folder or an empty file, and never any data. */
export async function removeMountPoint(path: string): Promise<void> {
  const found = await lstat(path).catch(ifMissing);
  if (!found) return;
  if (found.isFile() && found.size === 0) return unlink(path);
  await rmdir(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOTEMPTY' && error.code !== 'ENOTDIR') throw error;
    throw new CsiError(
      'FAILED_PRECONDITION',
      `${path} is not mounted, but holds data, which was kept. Move that data away.`,
    );
  });
}

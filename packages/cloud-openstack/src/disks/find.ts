import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, NetloomError } from '@netloom/core/cloud';
import type { Clock } from '../client/index.js';
import type { Metadata } from '../metadata/index.js';
import { announceDisks, scanScsiHosts } from './rescan.js';
import {
  bearersOf,
  isAnothers,
  objectionTo,
  readDisks,
  unlessAbsent,
  type DiskFolders,
} from './serials.js';
import type { DiskCall } from './types.js';

interface DiskSearch extends DiskCall, DiskFolders {
  readonly volumeId: string;
  readonly waitMs: number;
  readonly trustDevicePath: boolean;
  readonly metadata: Pick<Metadata, 'devices'>;
  readonly clock: Clock;
}

const PAUSE_MS = 500;
const LOOKS_PER_SCAN = 4;
/** By then, udev has had the time to make the link unasked. */
const LOOKS_BEFORE_ANNOUNCING = 10;
/** Until the volume's disk appears, its reported name may be that of a local disk with no serial. */
const SERIAL_FIRST_MS = 5000;

export async function findDisk(search: DiskSearch): Promise<string> {
  const { volumeId, reportedDevice, signal } = search;
  if (search.trustDevicePath && reportedDevice) return findReported(search, reportedDevice);
  const bySerial = await waitFor(search, () => findBySerial(search));
  if (bySerial) return bySerial;
  try {
    return await findByMetadata(search);
  } catch (error) {
    signal?.throwIfAborted();
    const where = join(search.devDir, 'disk/by-id');
    throw notFound(
      volumeId,
      `No single disk had its serial, in the kernel or in ${where}, within ${search.waitMs / 1000} s. ${messageOf(error)}`,
      "Check that the volume is attached to this server, and that a container has the host's /dev.",
    );
  }
}

/** Whether the disk at `device` shows the serial of another volume, and not this one's. */
export async function hasOtherSerial(
  folders: DiskFolders,
  volumeId: string,
  device: string,
): Promise<boolean> {
  const path = await unlessAbsent(realpath(device));
  const disks = await readDisks(folders, volumeId, path);
  return disks.some((disk) => disk.path === path && isAnothers(disk, volumeId));
}

async function findBySerial(search: DiskSearch): Promise<string | undefined> {
  const [disk, ...rivals] = bearersOf(await readDisks(search, search.volumeId), search.volumeId);
  return rivals.length === 0 ? disk?.path : undefined;
}

/** Why a disk that the cloud points to is not the volume's. Its address may settle a shared serial. */
async function whyNot(
  search: DiskSearch,
  path: string,
  by: 'name' | 'address',
): Promise<string | undefined> {
  const { volumeId } = search;
  const disks = await readDisks(search, volumeId, path);
  const disk = disks.find((one) => one.path === path);
  const objection = disk && objectionTo(disk, volumeId);
  if (objection) return `that disk ${objection}`;
  const bearers = bearersOf(disks, volumeId).map((one) => one.path);
  const isSettled = bearers.includes(path) && (by === 'address' || bearers.length === 1);
  if (bearers.length === 0 || isSettled) return undefined;
  return `its serial is on ${bearers.join(' and ')}`;
}

async function findByMetadata(search: DiskSearch): Promise<string> {
  const { devDir, metadata, volumeId, signal } = search;
  const devices = await metadata.devices({ signal });
  const { bus, address } =
    devices.find(({ type, serial }) => type === 'disk' && serial === volumeId) ?? {};
  if (!bus || !address) throw new Error('The metadata gives it no address.');
  const folder = join(devDir, 'disk/by-path');
  const links = (await unlessAbsent(readdir(folder))) ?? [];
  const [link, ...others] = links.filter((name) => name.endsWith(`-${bus}-${address}`));
  if (link === undefined || others.length > 0) {
    const count = link === undefined ? 'no link' : 'more than one link';
    throw new Error(`The metadata puts it at ${bus} ${address}, which has ${count} in ${folder}.`);
  }
  const path = await realpath(join(folder, link));
  const problem = await whyNot(search, path, 'address');
  if (problem) throw new Error(`The metadata puts it at ${path}, but ${problem}.`);
  return path;
}

async function findReported(search: DiskSearch, reported: string): Promise<string> {
  const name = /^\/dev\/([a-z][a-z\d]*)$/.exec(reported)?.[1];
  let problem: string | undefined;
  const disk = await waitFor(search, async (waitedMs) => {
    const bySerial = await findBySerial(search);
    if (bySerial || waitedMs < Math.min(SERIAL_FIRST_MS, search.waitMs)) return bySerial;
    const path = name && (await unlessAbsent(realpath(join(search.devDir, name))));
    problem = path ? await whyNot(search, path, 'name') : 'there is no such disk';
    return problem ? undefined : path;
  });
  if (disk) return disk;
  throw notFound(
    search.volumeId,
    `The cloud calls it ${JSON.stringify(reported)}, but ${problem}.`,
    'Check that the volume is attached to this server. If disks have serials here, remove trust-device-path under [BlockStorage].',
  );
}

async function waitFor(
  { sysDir, waitMs, clock, signal }: DiskSearch,
  look: (waitedMs: number) => Promise<string | undefined>,
): Promise<string | undefined> {
  for (let looks = 0; ; looks++) {
    signal?.throwIfAborted();
    const disk = await look(looks * PAUSE_MS);
    const leftMs = waitMs - looks * PAUSE_MS;
    if (disk || leftMs <= 0) return disk;
    if (looks % LOOKS_PER_SCAN === 0) await scanScsiHosts(sysDir);
    if (looks === LOOKS_BEFORE_ANNOUNCING) await announceDisks(sysDir);
    await clock.sleep(Math.min(PAUSE_MS, leftMs), signal);
  }
}

function notFound(volumeId: string, reason: string, hint: string): NetloomError {
  const message = `The disk of volume ${JSON.stringify(volumeId)} was not found. ${reason}`;
  return new NetloomError('disk-not-found', message, { hint });
}

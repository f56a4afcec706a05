import type { Volume, VolumePageQuery, VolumeSnapshot } from '@netloom/core';
import { toLabel } from '@netloom/io/label';
import { accessOf, invalid } from '../arguments.js';
import { CLUSTER_KEY, RESIZE_KEY, ZONE_KEY } from '../names.js';
import type * as csi from '../protocol/index.js';
import { CsiError } from '../status.js';
import type { ControllerContext } from './context.js';

export const GIB = 2 ** 30;

/** The filesystems that are made for several writers. */
const FOR_CLUSTERS = ['gfs2', 'ocfs2'];

/** The fewest whole GiB in the range, and no fewer than `atLeast`. */
export function sizeIn(range: csi.CapacityRange | null, atLeast = 1): number {
  const { requiredBytes = 0, limitBytes = 0 } = range ?? {};
  if (requiredBytes < 0 || limitBytes < 0) throw invalid('capacity_range must not be negative.');
  const sizeGiB = Math.max(atLeast, Math.ceil(requiredBytes / GIB));
  if (limitBytes > 0 && sizeGiB * GIB > limitBytes) {
    throw new CsiError(
      'OUT_OF_RANGE',
      `The volume would have ${sizeGiB} GiB, which is over the limit of ${limitBytes} bytes.`,
    );
  }
  return sizeGiB;
}

export function pageQuery({ maxEntries, startingToken }: csi.PageRequest): VolumePageQuery {
  if (maxEntries < 0) throw invalid('max_entries must not be negative.');
  return { limit: maxEntries, token: startingToken || undefined };
}

/** Why a volume cannot be used in one of these ways, if it cannot. */
export function whyUnusable(
  capabilities: readonly (csi.VolumeCapability | null)[],
  multiattach: boolean,
): string | undefined {
  const ways = capabilities.map(accessOf);
  if (ways.some((way) => way.manyWriters && !way.block && !FOR_CLUSTERS.includes(way.fsType))) {
    return 'A filesystem is corrupted if several nodes write to it. Use ReadWriteOnce, or volumeMode: Block.';
  }
  if (!multiattach && ways.some((way) => way.manyNodes)) {
    return 'Only a volume of a multiattach type can be on several nodes. Use ReadWriteOnce, or such a type.';
  }
  return undefined;
}

export function isSet(parameters: csi.Strings, name: string): boolean {
  const text = parameters[name] || 'false';
  if (/^(1|t|true)$/i.test(text)) return true;
  if (/^(0|f|false)$/i.test(text)) return false;
  throw invalid(`The parameter ${name} must be true or false.`);
}

/** The cluster's name, even if empty, and those that a sidecar adds under `--extra-create-metadata`. */
export function metadataOf(parameters: csi.Strings, cluster: string): csi.Strings {
  const names = Object.entries(parameters).filter(([key]) =>
    /^csi\.storage\.k8s\.io\/(pvc?|volumesnapshot(content)?)\/name(space)?$/.test(key),
  );
  return { [CLUSTER_KEY]: cluster, ...Object.fromEntries(names) };
}

export function toVolume(volume: Volume, context: ControllerContext): csi.CsiVolume {
  const { id, sizeGiB, source } = volume;
  const zone = toLabel(volume.zone);
  const zoned = zone && context.topology && !context.ignoreVolumeAz;
  return {
    volumeId: id,
    capacityBytes: sizeGiB * GIB,
    // A copy may be larger than the filesystem that it inherits.
    volumeContext: source ? { [RESIZE_KEY]: 'true' } : {},
    ...(source?.kind === 'snapshot' && { contentSource: { snapshot: { snapshotId: source.id } } }),
    ...(source?.kind === 'volume' && { contentSource: { volume: { volumeId: source.id } } }),
    accessibleTopology: zoned ? [{ segments: { [ZONE_KEY]: zone } }] : [],
  };
}

export function toEntry(volume: Volume, context: ControllerContext): csi.VolumeEntry {
  return {
    volume: toVolume(volume, context),
    status: { publishedNodeIds: volume.attachments.map(({ instanceId }) => instanceId) },
  };
}

export function toSnapshot(snapshot: VolumeSnapshot): csi.CsiSnapshot {
  const ms = snapshot.createdAt.getTime();
  return {
    snapshotId: snapshot.id,
    sourceVolumeId: snapshot.volumeId,
    sizeBytes: snapshot.sizeGiB * GIB,
    creationTime: { seconds: Math.floor(ms / 1000), nanos: (ms % 1000) * 1e6 },
    readyToUse: snapshot.state === 'ready',
  };
}

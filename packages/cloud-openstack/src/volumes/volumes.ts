import type { CloudCall, CloudSettings, Volumes } from '@netloom/core/cloud';
import { explained, NOVA, remembered, type Client } from '../client/index.js';
import type { BlockStorageConfig } from '../config/index.js';
import { attach } from './attachments/attach.js';
import { detach } from './attachments/detach.js';
import { getVolume } from './attachments/shared.js';
import { collection, rootOf } from './collection.js';
import type { Context, Memory } from './context.js';
import { createSnapshot, createVolume } from './create.js';
import { deleteSnapshot, deleteVolume, snapshotsOf } from './delete.js';
import { isUntouchedSince } from './empty.js';
import { extend } from './extend.js';
import { recordsIn } from './pending/index.js';
import { snapshotSchema, volumeSchema } from './replies.js';
import { chooseVersion, versionWarning } from './version.js';
import { listZones } from './zones.js';

/** Asks nothing of Cinder until a method is called. */
export function createVolumes(
  client: Client,
  config: BlockStorageConfig,
  { dryRun, onWarning, stateDir }: Pick<CloudSettings, 'dryRun' | 'onWarning' | 'stateDir'> = {},
): Volumes {
  const memory: Memory = {
    lostWrites: new Map(),
    spentKeys: new Set(),
    mayRecord: true,
    emptyAt: new Map(),
  };
  const warn: Context['warn'] = (code, message, hint) =>
    onWarning?.({ severity: 'warning', code, message, hint });
  const started = remembered(async () => {
    const api = await chooseVersion(client, config.bsVersion);
    const problem = versionWarning(api, config.bsVersion);
    if (problem) warn('volume-old-version', problem, 'Remove bs-version under [BlockStorage].');
    for (const write of stateDir ? await recordsIn(stateDir) : []) {
      memory.lostWrites.set(write.key, write);
    }
    return api;
  });

  async function open(call: CloudCall = {}): Promise<Context> {
    const api = await started(call.signal);
    const hasMicroversions = api.version === 'v3' && !config.ignoreVolumeMicroversion;
    return {
      volumes: collection(api, client.project.id, 'volume', volumeSchema, call),
      snapshots: collection(api, client.project.id, 'snapshot', snapshotSchema, call),
      cinder: api.service,
      pathTo: (...path) => [...rootOf(api, client.project.id), ...path],
      nova: client.service(NOVA),
      clock: client.clock,
      signal: call.signal,
      onWrite: call.onWrite,
      dryRun: dryRun !== undefined,
      memory,
      stateDir,
      warn,
      supports: async (microversion) =>
        hasMicroversions && api.service.supports(microversion, call),
    };
  }

  const openFor = (subject: string, why: string, call: CloudCall = {}): Promise<Context> =>
    open(explained(call, { subject, why }));

  return {
    create: async (wanted, call) =>
      createVolume(await openFor(wanted.name, 'a new volume is needed', call), wanted),
    get: async (id, call) => getVolume(await open(call), id),
    list: async (query = {}, call) => (await open(call)).volumes.page(query),
    delete: async (id, call) =>
      deleteVolume(await openFor(id, 'the volume is no longer needed', call), id),
    attach: async (id, instanceId, call) =>
      attach(await openFor(id, `server ${instanceId} needs the volume`, call), id, instanceId),
    detach: async (id, instanceId, call) =>
      detach(
        await openFor(id, `server ${instanceId} no longer needs the volume`, call),
        id,
        instanceId,
      ),
    extend: async (id, sizeGiB, call) =>
      extend(await openFor(id, `the volume has to grow to ${sizeGiB} GiB`, call), id, sizeGiB),
    createSnapshot: async (wanted, call) =>
      createSnapshot(await openFor(wanted.name, 'a new snapshot is needed', call), wanted),
    getSnapshot: async (id, call) => (await open(call)).snapshots.get(id),
    listSnapshots: async ({ volumeId, ...query } = {}, call) =>
      (await open(call)).snapshots.page(query, volumeId ? snapshotsOf(volumeId) : undefined),
    deleteSnapshot: async (id, call) =>
      deleteSnapshot(await openFor(id, 'the snapshot is no longer needed', call), id),
    zones: async (call) => listZones(await open(call)),
    emptyAt: (id) => memory.emptyAt.get(id),
    isUntouchedSince: async (id, time, call) => isUntouchedSince(await open(call), id, time),
  };
}

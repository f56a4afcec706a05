import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { openstack, openstackNode, type OpenStackNode } from '@netloom/cloud-openstack';
import { messageOf, NetloomError } from '@netloom/core';
import type { CloudCall, CloudSettings, SourceFile } from '@netloom/core';
import { toLabel } from '@netloom/io/label';
import { startSweeping } from './controller/duplicates.js';
import { createController } from './controller/index.js';
import type { Flags } from './flags.js';
import { createIdentity } from './identity.js';
import { createExclusive } from './locks.js';
import { createNode, type NodeSettings } from './node/index.js';
import type { Services } from './protocol/index.js';

/** Where the node service looks for disks and metadata. */
export type NodePlaces = Parameters<typeof openstackNode>[1];

export interface Driver {
  readonly services: Services;
  close(): void;
}

/** The search for a disk asks only the metadata service, so this stops it from asking at all. */
const NO_METADATA_SERVICE: SourceFile = {
  name: '--node-id',
  bytes: Buffer.from('[Metadata]\nsearch-order = configDrive\n'),
};

async function readConfig(name: string): Promise<SourceFile> {
  try {
    return { name, bytes: await readFile(name) };
  } catch (cause) {
    throw new NetloomError('cloud-config-unreadable', `Cannot read ${name}: ${messageOf(cause)}.`, {
      hint: 'Give --cloud-config the path of cloud.conf.',
      cause,
    });
  }
}

interface Surroundings extends Pick<CloudSettings, 'env' | 'signal' | 'onWarning'> {
  /** Its signal ends the work of calls, some time after `signal`. */
  readonly call: CloudCall;
  readonly stateDir: string;
  warn(message: string): void;
}

function nodeSettings(
  server: OpenStackNode,
  flags: Flags,
  { call, stateDir, warn }: Surroundings,
  { devDir = '/dev' }: NodePlaces = {},
): NodeSettings {
  if (server.storage.trustDevicePath) {
    warn(
      "trust-device-path lets a disk with no serial be identified by its device name. Upstream's driver ignores it. Remove it if disks have serials here.",
    );
  }
  return {
    warn,
    folders: { stateDir, sysDir: join(devDir, '../sys') },
    async identify() {
      const { id, zone } = flags.nodeId ? { id: flags.nodeId } : await server.instance(call);
      return { id, zone: flags.withTopology ? toLabel(flags.nodeZone ?? zone) : undefined };
    },
    findDisk: (volumeId, reportedDevice) => server.findDisk(volumeId, { ...call, reportedDevice }),
    hasOtherSerial: async (volumeId, device) =>
      (await server.hasOtherSerial?.(volumeId, device)) ?? false,
    attachLimit: server.storage.nodeVolumeAttachLimit ?? 0,
    rescanOnResize: server.storage.rescanOnResize,
  };
}

/** Logs in only for the controller service, so that a node needs no credentials. */
export async function createDriver(
  flags: Flags,
  surroundings: Surroundings,
  places?: NodePlaces,
): Promise<Driver> {
  const { provideControllerService: controller, withTopology: topology, cluster = '' } = flags;
  const config = await Promise.all((flags.cloudConfig ?? []).map(readConfig));
  const { call, warn, ...settings } = surroundings;
  const cloud = controller ? await openstack.connect({ ...settings, config }) : undefined;
  const volumes = cloud?.volumes;
  if (cloud && !volumes) {
    cloud.close();
    throw new NetloomError('volumes-unavailable', 'The cloud offers no Block Storage service.', {
      hint: 'Run `netloom cloud check` to see what it offers.',
    });
  }
  const server = await openstackNode(
    {
      config: flags.nodeId ? [...config, NO_METADATA_SERVICE] : config,
      // Connecting has warned of the same files already.
      onWarning: cloud ? undefined : surroundings.onWarning,
    },
    places,
  );
  const { ignoreVolumeAz } = server.storage;
  const exclusive = createExclusive();
  const context = volumes && { volumes, exclusive, call, warn, cluster, topology, ignoreVolumeAz };
  const stopSweeping = context && startSweeping(context);
  return {
    services: {
      Identity: createIdentity({ controller, topology }),
      Controller: context && createController(context),
      Node: flags.provideNodeService
        ? createNode(nodeSettings(server, flags, surroundings, places), exclusive)
        : undefined,
    },
    close() {
      stopSweeping?.();
      cloud?.close();
    },
  };
}

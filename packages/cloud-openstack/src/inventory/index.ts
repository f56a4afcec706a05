import {
  isNetloomError,
  messageOf,
  type CloudCall,
  type Inventory,
  type InventoryCall,
} from '@netloom/core/cloud';
import type { InventoryItem, Volumes } from '@netloom/core/cloud';
import { ifRefused, isRefusal, type Client, type ClientCall } from '../client/index.js';
import type { Config } from '../config/index.js';
import * as balancers from '../load-balancers/index.js';
import { CLUSTER_KEY } from '../volumes/index.js';
import { listRouting } from './routing.js';

type Read = <T>(kind: string, list: Promise<readonly T[] | undefined>) => Promise<readonly T[]>;

// What a cloud does not have, it has none of.
const ifNoExtension = ifRefused(404);
function ifNoApi(error: unknown): undefined {
  if (!balancers.lacksApi(error)) throw error;
}

/** It works even where load balancers are turned off, since some may be left from before. */
export function createInventory(
  client: Client,
  config: Config,
  settings: balancers.Settings,
  volumes: Volumes | undefined,
): Inventory {
  const open = balancers.createContexts(client, config, settings);
  const openProject = (call: CloudCall): ReturnType<typeof open> =>
    open(balancers.bareService(), call);

  async function readProject(call: ClientCall, read: Read): Promise<balancers.Snapshot> {
    const own = { project_id: client.project.id };
    const [all, addresses, ports, groups] = await Promise.all([
      read(
        'load balancers',
        openProject(call).then(({ backend }) => backend.list({}, call), ifNoApi),
      ),
      read('floating IPs', balancers.addressesOf(client).list(own, call).catch(ifNoExtension)),
      read('ports', balancers.projectPortsOf(client).list(own, call)),
      read('security groups', balancers.datedGroupsOf(client).list(own, call).catch(ifNoExtension)),
    ]);
    return { balancers: all, addresses, ports, groups };
  }

  /** All of the project, or undefined if nothing in it has a mark. */
  async function readMarked(call: CloudCall): Promise<balancers.Snapshot | undefined> {
    const project = await readProject({ ...call, client }, tolerating(undefined));
    return balancers.itemsIn(project).length > 0 ? project : undefined;
  }

  async function listVolumes(ids: readonly string[], call: CloudCall): Promise<InventoryItem[]> {
    const { items = [] } = (await volumes?.list({}, call)) ?? {};
    const named = new Set(ids);
    return items
      .filter(({ id, metadata }) => CLUSTER_KEY in metadata || named.has(id))
      .map(({ id, name, sizeGiB, status, createdAt, metadata }) => ({
        kind: 'volume',
        id,
        detail: `${sizeGiB} GiB, ${name}`,
        state: status,
        createdAt: createdAt?.toISOString(),
        volume: { clusterName: metadata[CLUSTER_KEY] || undefined },
      }));
  }

  return {
    async list({ volumeIds = [] } = {}, { signal, onWarning } = {}) {
      const call = { client, signal };
      const read = tolerating(onWarning ?? (() => undefined));
      const [project, disks] = await Promise.all([
        readProject(call, read),
        read('volumes', listVolumes(volumeIds, call).catch(ifNoExtension)),
      ]);
      const routing = await read(
        'routes',
        listRouting(call, config.route.routerId, project.ports).catch(ifNoExtension),
      );
      return [...balancers.itemsIn(project), ...routing, ...disks];
    },
    async planCleanup(scope, call = {}) {
      const project = await readMarked(call);
      if (!project) return { steps: [], blockers: [] };
      return balancers.planCleanup(await openProject(call), project, scope);
    },
    async blockers(clusterUid, call = {}) {
      const project = await readMarked(call);
      return project ? balancers.blockersOf(await openProject(call), project, clusterUid) : [];
    },
    cleanUp: async (step, scope, call = {}) =>
      balancers.cleanUp(await openProject(call), step, scope),
    describe: async (service, nodes, call = {}) =>
      balancers.describe(await open(service, call), nodes),
  };
}

/** What may not be read is passed over only with a warning. */
function tolerating(warn: InventoryCall['onWarning']): Read {
  return async (kind, list) => {
    try {
      return (await list) ?? [];
    } catch (error) {
      const lacksRouter = isNetloomError(error) && error.code === 'openstack-no-router';
      if (!warn || !(isRefusal(error, 403) || lacksRouter)) throw error;
      warn(`The list lacks ${kind}. ${messageOf(error)}`);
      return [];
    }
  };
}

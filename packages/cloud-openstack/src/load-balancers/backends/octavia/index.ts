import type { CloudCall } from '@netloom/core/cloud';
import { OCTAVIA, type Client, type Service } from '../../../client/index.js';
import type { LoadBalancerConfig } from '../../../config/index.js';
import { balancerError, type Backend } from '../../model/index.js';
import { lbaasV2Api, readOutline } from './api.js';
import { octaviaCapabilities } from './capabilities.js';
import { defaultAmong, offered } from './offers.js';
import { progressOf } from './status-tree.js';

export { lbaasV2Api };

export function octavia(client: Client, config: LoadBalancerConfig): Backend {
  const service = client.service(OCTAVIA);
  const api = lbaasV2Api(service, client.project.id);

  return {
    ...api,
    capabilities: async (provider, call) =>
      octaviaCapabilities(await versionOf(service, call), provider, config),
    progress: (id, call) => progressOf(service, id, call),
    outline: (id, call) => readOutline(service, id, call),
    offered: (kind, call) => offered(service, kind, call),
    defaultProvider: async (method, call) =>
      defaultAmong((await offered(service, 'providers', call)) ?? [], method),
    usedPorts: async (call) => new Set((await api.list({}, call)).map(({ vip }) => vip.portId)),
  };
}

/** To guess an old version would be to lose sight of every tag, and so of who owns what. */
async function versionOf(service: Service, call: CloudCall): Promise<string> {
  const version = await service.version(call);
  if (version) return version;
  await service.checkRoot(call);
  throw balancerError(
    'openstack-lb-api',
    `Octavia at ${service.url} does not list its versions.`,
    "Check that a proxy in front of it passes on requests for the endpoint's root.",
  );
}

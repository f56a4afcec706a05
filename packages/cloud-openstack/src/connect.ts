import type { CloudProvider, CloudSettings } from '@netloom/core/cloud';
import { check } from './check/index.js';
import { CINDER, createClient, type Clock } from './client/index.js';
import { loadConfig } from './config/index.js';
import { createInstances } from './instances/index.js';
import { createInventory } from './inventory/index.js';
import { createLoadBalancers, type PollPolicy } from './load-balancers/index.js';
import { createSharedPorts } from './network/index.js';
import { createPreflight } from './preflight/index.js';
import { createRoutes } from './routes/index.js';
import { createVolumes } from './volumes/index.js';

export async function connect(
  settings: CloudSettings,
  clock?: Clock,
  pollPolicy?: PollPolicy,
): Promise<CloudProvider> {
  const { env = process.env, onWarning } = settings;
  const config = await loadConfig(settings);
  const client = await createClient(config, { ...settings, clock });
  const { networking, region, route } = config;
  const regional = env.OS_CCM_REGIONAL === 'true';
  const volumes = client.service(CINDER).url
    ? createVolumes(client, config.blockStorage, settings)
    : undefined;
  const sharedPorts = createSharedPorts();
  return {
    instances: createInstances(client, sharedPorts, { networking, region, regional }),
    ...(route.routerId && { routes: createRoutes(client, sharedPorts, route.routerId, onWarning) }),
    ...(config.loadBalancer.enabled && {
      loadBalancers: createLoadBalancers(client, config, { ...settings, pollPolicy }),
    }),
    ...(volumes && { volumes }),
    inventory: createInventory(client, config, { ...settings, pollPolicy }, volumes),
    preflight: createPreflight(client, config),
    check: (call) => check({ client, signal: call?.signal }, config),
    close: () => client.close(),
  };
}

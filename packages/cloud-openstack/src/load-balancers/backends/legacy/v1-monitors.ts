// A monitor of LBaaS v1 has no name, and is linked to its pool by a second request. So that a crash
// between the two leaks nothing, it carries its pool's ID in `url_path`, which a TCP check ignores.
import type { CloudCall } from '@netloom/core/cloud';
import { isAbsent } from '../../../client/index.js';
import type { Monitor } from '../../model/balancer.js';
import type { V1Monitor, V1Resources } from './v1-resources.js';

const markOf = (poolId: string): string => `/netloom/v1/pools/${poolId}`;

/** A monitor may check the pools of others too. */
export const checksOnly = ({ pools }: V1Monitor, poolId: string): boolean =>
  pools.every(({ pool_id }) => pool_id === poolId);

function monitorFields({ delay, timeout, maxRetries }: Monitor): Record<string, number> {
  return { delay, timeout, max_retries: maxRetries };
}

export async function addMonitor(
  api: V1Resources,
  poolId: string,
  monitor: Monitor,
  call: CloudCall,
): Promise<void> {
  await deleteStrayMonitors(api, poolId, call);
  const fields = { type: monitor.type, url_path: markOf(poolId), ...monitorFields(monitor) };
  const made = await api.monitors.create(fields, call);
  await api.link(poolId, made?.id ?? 'new-monitor', call);
}

/** One that also checks another pool stays disabled if it is. */
export async function updateMonitor(
  api: V1Resources,
  poolId: string,
  { monitorId, monitor }: { monitorId: string; monitor: Monitor },
  call: CloudCall,
): Promise<void> {
  const found = await api.monitors.find(monitorId, call);
  const enabled = found && checksOnly(found, poolId) && { admin_state_up: true };
  await api.monitors.update(monitorId, { ...monitorFields(monitor), ...enabled }, call);
}

/** One that also checks another pool is only unlinked. */
export async function removeMonitor(
  api: V1Resources,
  poolId: string,
  id: string,
  call: CloudCall,
): Promise<void> {
  const monitor = await api.monitors.find(id, call);
  if (!monitor) return;
  const isOurs = checksOnly(monitor, poolId);
  // An adopted one has no mark yet.
  if (isOurs && monitor.type === 'TCP')
    await api.monitors.update(id, { url_path: markOf(poolId) }, call);
  await api.unlink(poolId, id, call).catch((error: unknown) => {
    if (!isAbsent(error)) throw error;
  });
  if (isOurs) await api.monitors.delete(id, call);
}

export async function deleteStrayMonitors(
  api: V1Resources,
  poolId: string,
  call: CloudCall,
): Promise<void> {
  const marked = await api.monitors.list({ url_path: markOf(poolId) }, call);
  const strays = marked.filter(({ pools }) => pools.length === 0);
  if (strays.length === 0) return;
  // Neutron does not show the mark, so only a filter that must match nothing proves that it filters.
  if ((await api.monitors.list({ url_path: markOf('none') }, call)).length > 0) return;
  for (const { id } of strays) await api.monitors.delete(id, call);
}

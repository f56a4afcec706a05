import { resolveContainer } from '@netloom/core/plugin';
import type { ImportedSettings, RunningNetwork } from '@netloom/core/plugin';
import { flagReader, inspect } from './inspect.js';
import { DAEMON, WORKLOAD } from './objects/names.js';

export function importSettings({ objects }: RunningNetwork): ImportedSettings {
  const daemon = resolveContainer(objects, WORKLOAD, DAEMON);
  const flag = flagReader(daemon?.commandLine ?? []);
  // One flag serves both kinds of admin policy, so only the role tells them apart.
  const rules = JSON.stringify(objects.find(({ kind }) => kind === 'ClusterRole')?.rules ?? []);
  const enforces = (plural: string): boolean =>
    flag('admin-network-policy') === 'true' && rules.includes(`"${plural}"`);
  // The builds that kind installs are told the range.
  const range = daemon?.env.POD_SUBNET;
  return {
    podCIDRs: typeof range === 'string' ? range.split(',') : undefined,
    origins: { podCIDRs: 'POD_SUBNET' },
    options: {
      version: inspect(objects).version,
      networkPolicies: flag('network-policy'),
      adminNetworkPolicies: enforces('adminnetworkpolicies'),
      baselineAdminNetworkPolicies: enforces('baselineadminnetworkpolicies'),
      dnsCaching: flag('dns-caching'),
      nat64: flag('nat64'),
      fastPathThreshold: flag('fastpath-threshold'),
      logLevel: flag('v'),
      masquerade: {
        enabled: flag('masquerading'),
        nonMasqueradeCIDRs: flag('no-masquerade-cidr')?.split(','),
      },
    },
  };
}

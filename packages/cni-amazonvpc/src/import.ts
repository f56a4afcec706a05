import { readContainer, valueAt } from '@netloom/core/plugin';
import type { ImportedSettings, RunningNetwork } from '@netloom/core/plugin';
import { DAEMON, INSTALLER, POLICY_AGENT, WORKLOAD } from './objects/names.js';
import { isOwnSetting } from './options/env.js';

export function importSettings({ objects }: RunningNetwork): ImportedSettings {
  const daemonSet = objects.find(
    ({ kind, metadata }) => kind === 'DaemonSet' && metadata.name === WORKLOAD.name,
  );
  const image = (list: string, name: string): unknown =>
    valueAt(daemonSet, 'spec', 'template', 'spec', list, name, 'image');
  const variables = readContainer(objects, WORKLOAD, DAEMON)?.env ?? {};
  const env = Object.entries(variables).flatMap(([name, value]) =>
    typeof value === 'string' && isOwnSetting(name, value) ? [{ name, value }] : [],
  );
  return {
    name: typeof variables.CLUSTER_NAME === 'string' ? variables.CLUSTER_NAME : undefined,
    options: {
      image: image('containers', DAEMON),
      initImage: image('initContainers', INSTALLER),
      networkPolicyAgentImage: image('containers', POLICY_AGENT),
      env,
    },
  };
}

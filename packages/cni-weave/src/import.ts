import { valueAt, type ImportedSettings, type RunningNetwork } from '@netloom/core/plugin';
import { inspect, readRouter } from './inspect.js';
import { PASSWORD_KEY, POLICY_CONTROLLER, ROUTER, WORKLOAD } from './objects/names.js';

export function importSettings({ objects }: RunningNetwork): ImportedSettings {
  const daemonSet = objects.find(
    ({ kind, metadata }) => kind === 'DaemonSet' && metadata.name === WORKLOAD.name,
  );
  const field = (...path: string[]): unknown =>
    valueAt(daemonSet, 'spec', 'template', 'spec', 'containers', ...path);
  const variable = (name: string, container = ROUTER): unknown =>
    field(container, 'env', name, 'value');
  const password = field(ROUTER, 'env', 'WEAVE_PASSWORD', 'valueFrom', 'secretKeyRef');
  const { version, podCIDRs } = inspect(objects);
  const statesRange = readRouter(objects)?.env.IPALLOC_RANGE !== undefined;
  return {
    podCIDRs,
    origins: { podCIDRs: statesRange ? 'IPALLOC_RANGE' : "Weave's flags, or its built-in range" },
    options: {
      version,
      imageRepository: /^(.+)\/weave-kube[:@]/.exec(String(field(ROUTER, 'image')))?.[1],
      mtu: variable('WEAVE_MTU'),
      connLimit: variable('CONN_LIMIT'),
      noMasqLocal: { '0': 0, '1': 1 }[String(variable('NO_MASQ_LOCAL'))],
      passwordSecret:
        valueAt(password, 'key') === PASSWORD_KEY ? valueAt(password, 'name') : undefined,
      netExtraArgs: variable('EXTRA_ARGS'),
      cpuRequest: field(ROUTER, 'resources', 'requests', 'cpu'),
      cpuLimit: field(ROUTER, 'resources', 'limits', 'cpu'),
      memoryRequest: field(ROUTER, 'resources', 'requests', 'memory'),
      memoryLimit: field(ROUTER, 'resources', 'limits', 'memory'),
      npcExtraArgs: variable('EXTRA_ARGS', POLICY_CONTROLLER),
      npcCPURequest: field(POLICY_CONTROLLER, 'resources', 'requests', 'cpu'),
      npcCPULimit: field(POLICY_CONTROLLER, 'resources', 'limits', 'cpu'),
      npcMemoryRequest: field(POLICY_CONTROLLER, 'resources', 'requests', 'memory'),
      npcMemoryLimit: field(POLICY_CONTROLLER, 'resources', 'limits', 'memory'),
    },
  };
}

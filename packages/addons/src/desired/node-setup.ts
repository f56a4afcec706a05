import { buildNodeTasks, isNetloomError, type Channel, type NodeTask } from '@netloom/core';
import { listed } from '@netloom/io/names';

const ROLES = ['node', 'control-plane'] as const;

/** Nouns for what a kind of task provides, in the order in which their lack is felt. */
const NOUNS = {
  'cni-binaries': 'CNI program',
  'cni-template': 'CNI template',
  kubeconfig: 'kubeconfig',
  certificate: 'certificate',
  mount: 'mount',
  package: 'package',
  unit: 'systemd unit',
  file: 'file',
  directory: 'folder',
  symlink: 'link',
  sysctl: 'sysctl',
  flag: 'flag',
} satisfies Record<NodeTask['kind'], string>;

/** What an add-on's plugin needs on every machine, whatever its distribution, and how to provide it. */
export function nodeSetupNote({ cluster, registry }: Channel, addon: string): string | undefined {
  const plugin = [...registry.cnis, ...(registry.addonPlugins ?? [])].find(({ addons = [] }) =>
    addons.some(({ name }) => name === addon),
  );
  if (!cluster || !plugin?.nodeBuilders) return undefined;
  let needs: string[];
  try {
    const tasks = ROLES.flatMap((role) => buildNodeTasks(cluster, registry, { role, podCIDRs: [] }))
      // Whoever installs a kubelet sees to what is common to all providers.
      .filter(({ builder }) => builder.startsWith(`${plugin.name}/`))
      .map(({ task }) => task);
    needs = describe(tasks);
  } catch (error) {
    // A builder may insist on facts that only a real machine has. That must not stop a plan.
    if (!isNetloomError(error)) throw error;
    needs = ['what `netloom node plan` lists there'];
  }
  if (needs.length === 0) return undefined;
  return `Each node needs ${needs.join('; ')}. This apply does not set up nodes, and pods may get no network even though the add-on looks healthy. Unless that is done already, run \`netloom node apply\` on each node, or \`netloom apply --setup-nodes\`.`;
}

function describe(tasks: readonly NodeTask[]): string[] {
  return Object.entries(NOUNS).flatMap(([kind, noun]) => {
    const names = [...new Set(tasks.filter((task) => task.kind === kind).flatMap(namesOf))];
    return names.length > 0
      ? `the ${noun}${names.length > 1 ? 's' : ''} ${listed(names, Infinity)}`
      : [];
  });
}

function namesOf(task: NodeTask): readonly string[] {
  switch (task.kind) {
    case 'cni-binaries':
      return task.names;
    case 'sysctl':
      return [task.key];
    case 'certificate':
      return [task.certificatePath];
    case 'flag':
      return [`--${task.name} of ${task.component}`];
    case 'unit':
    case 'package':
      return [task.name];
    default:
      return [task.path];
  }
}

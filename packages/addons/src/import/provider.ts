import { NetloomError, valueAt } from '@netloom/core';
import type { AddonDefinition, CniPlugin, KubeObject, Registry } from '@netloom/core';
import { listAt } from '../objects/content.js';
import { isHeld } from '../objects/hold.js';
import { describe, refOf } from '../objects/identity.js';

export interface FoundProvider {
  readonly plugin: CniPlugin;
  /** Both absent for a provider that runs no pods. */
  readonly agent?: KubeObject;
  readonly definition?: AddonDefinition;
}

/** The one CNI that runs, or the one that `named` picks. Refuses any that Netloom could not take over in place. */
export function findProvider(
  registry: Registry,
  { daemonSets, nodes }: Record<'daemonSets' | 'nodes', readonly KubeObject[]>,
  named: string | undefined,
): FoundProvider {
  const plugins = named === undefined ? registry.cnis : [pluginNamed(registry, named)];
  const running = daemonSets.filter(({ metadata }) => !metadata.deletionTimestamp);
  const [found, ...others] = plugins.flatMap((plugin) =>
    (plugin.addons ?? []).flatMap((definition) =>
      running
        .filter(({ metadata }) => metadata.name === definition.workload?.name)
        .map((agent) => ({ plugin, definition, agent })),
    ),
  );
  if (found && others.length > 0) {
    const all = [found, ...others].map(({ plugin, agent }) => `${plugin.name} (${nameOf(agent)})`);
    throw new NetloomError('import-ambiguous', `Several CNIs run here: ${all.join(', ')}.`, {
      hint: 'Name the one to import with --provider.',
    });
  }
  if (found) return checked(found);

  const strangers = running.filter(writesCniConfig);
  const podless = plugins.find(
    (plugin) =>
      !plugin.addons?.some(({ workload }) => workload) &&
      (named !== undefined ||
        (strangers.length === 0 && plugin.importSettings?.({ objects: [], resources: [], nodes }))),
  );
  if (podless) return { plugin: podless };
  const sought = named === undefined ? 'No CNI that Netloom has a plugin for' : `No ${named}`;
  throw new NetloomError('cni-not-found', `${sought} runs in this cluster.`, {
    hint:
      strangers.length > 0
        ? `${strangers.map(nameOf).join(' and ')} may be its CNI. Load a plugin for it with --plugin, or leave it as it is with --provider cni.`
        : 'Check the context. For a CNI that runs no pods, such as kubenet, name it with --provider.',
  });
}

function pluginNamed(registry: Registry, name: string): CniPlugin {
  const plugin = registry.cni(name);
  if (plugin) return plugin;
  throw new NetloomError('usage', `No plugin is named ${JSON.stringify(name)}.`, {
    hint: `The providers are ${registry.cnis.map((one) => one.name).join(', ')}.`,
  });
}

function checked(found: Required<FoundProvider>): FoundProvider {
  const { plugin, definition, agent } = found;
  const [owner] = agent.metadata.ownerReferences ?? [];
  if (owner) {
    const operator = `${owner.kind} ${owner.name} (${owner.apiVersion})`;
    throw new NetloomError(
      'import-unsupported',
      `An operator manages ${plugin.name}: ${nameOf(agent)} belongs to ${operator}. It would undo every change that Netloom makes.`,
      {
        hint: `Leave the CNI to it, and run \`netloom import --provider cni\` for a file that manages the rest. Or first move to ${plugin.name}'s plain manifest, as its own manual describes.`,
      },
    );
  }
  const home = definition.workload?.namespace;
  if (agent.metadata.namespace !== home) {
    throw new NetloomError(
      'import-unsupported',
      `${plugin.name} runs as ${nameOf(agent)}, but Netloom installs it in ${home}, and cannot move it without restarting its pods.`,
      { hint: `Reinstall it in ${home} first, or leave it as it is with --provider cni.` },
    );
  }
  if (isHeld(agent)) {
    throw new NetloomError('import-unsupported', `A canary of ${nameOf(agent)} has not finished.`, {
      hint: `Finish it with \`netloom roll ${definition.name}\`, or roll it back.`,
    });
  }
  return found;
}

function writesCniConfig(daemonSet: KubeObject): boolean {
  return listAt(daemonSet, 'spec', 'template', 'spec', 'volumes').some((volume) =>
    String(valueAt(volume, 'hostPath', 'path')).includes('/cni/net.d'),
  );
}

const nameOf = (object: KubeObject): string => describe(refOf(object));

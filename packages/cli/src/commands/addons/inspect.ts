import {
  getAnnotatedAddons,
  getHistory,
  getStatus,
  type AddonStatus,
  type AnnotatedAddon,
} from '@netloom/addons';
import { formatHistory } from '../../output/addons/history.js';
import { formatStatus } from '../../output/addons/status.js';
import { heading, table, type Line } from '../../output/text.js';
import { loadRegistry } from '../../plugins/registry.js';
import { asWarning, serverOf, withCluster } from '../cluster.js';
import type { Invocation } from '../command.js';

export async function status({
  flags,
  io,
  output,
}: Invocation<{ readonly detailedExitcode?: boolean }>): Promise<number> {
  const registry = await loadRegistry(flags, output);
  return withCluster(flags, async (kube) => {
    output.progress(`Reading ${kube.server}`);
    const found = await getStatus(kube, { registry, signal: io.signal });
    const server = serverOf(kube);
    output.diagnose(found.warnings.map(asWarning));
    output.show({ ...server, ...found }, () => formatStatus(found, server));
    return flags.detailedExitcode && found.addons.some(needsAttention) ? 2 : 0;
  });
}

/** An apply that failed or was cut short leaves objects that match no release. */
function needsAttention({ drift, health, state }: AddonStatus): boolean {
  return drift.length > 0 || health === 'unhealthy' || state === 'pending' || state === 'failed';
}

export async function history({
  flags,
  args: [addon = ''],
  io,
  output,
}: Invocation): Promise<number> {
  await withCluster(flags, async (kube) => {
    const releases = await getHistory(kube, addon, { signal: io.signal });
    output.show({ ...serverOf(kube), addon, releases }, () => formatHistory(releases));
  });
  return 0;
}

export async function getAddons({ flags, io, output }: Invocation): Promise<number> {
  await withCluster(flags, async (kube) => {
    const found = await getAnnotatedAddons(kube, { signal: io.signal });
    const addons = found.filter(({ broken }) => !broken);
    output.diagnose(
      found
        .filter(({ broken }) => broken)
        .map(({ name, namespace }) =>
          asWarning({
            code: 'annotation-broken',
            addon: name,
            message: `Its annotation on the Namespace ${namespace} is not a JSON object.`,
          }),
        ),
    );
    output.show({ ...serverOf(kube), addons }, () => formatAnnotated(addons));
  });
  return 0;
}

/** kOps' words and columns, with the version last so that scripts find theirs in place. */
function formatAnnotated(addons: readonly AnnotatedAddon[]): Line[] {
  if (addons.length === 0) return [['No managed addons found']];
  return table([
    heading('NAMESPACE', 'NAME', 'HASH', 'CHANNEL', 'VERSION'),
    ...addons.map(({ namespace, name, manifestHash, channel, version }) => [
      namespace,
      name,
      manifestHash ?? '-',
      channel ?? '?',
      version ?? '-',
    ]),
  ]);
}

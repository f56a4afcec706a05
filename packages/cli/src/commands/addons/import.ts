import { importCluster } from '@netloom/addons';
import { loadRegistry } from '../../plugins/registry.js';
import { asWarning, serverOf, withCluster } from '../cluster.js';
import type { Invocation } from '../command.js';

interface Flags {
  readonly name?: string;
  readonly provider?: string;
}

export async function importFile({ flags, io, output }: Invocation<Flags>): Promise<number> {
  const registry = await loadRegistry(flags, output);
  await withCluster(flags, async (kube) => {
    output.progress(`Reading ${kube.server}`);
    const { name, provider } = flags;
    const found = await importCluster(kube, { registry, name, provider, signal: io.signal });
    output.diagnose(found.warnings.map(asWarning));
    if (output.json) output.show({ ...serverOf(kube), ...found }, () => []);
    else output.emit(found.text);
  });
  return 0;
}

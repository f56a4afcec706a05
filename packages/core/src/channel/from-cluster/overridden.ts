import { valueAt, type Diagnostic, type KubeObject } from '../../base/index.js';
import type { Cluster } from '../../cluster/model/cluster.js';
import type { CniPlugin, ImportedSettings } from '../../contract/index.js';
import { isDeletion } from '../../overrides/merge.js';
import { callPlugin } from '../../plugins/call.js';

/** A patch that fixes a whole field, as those of `import` may, hides every later change of an option in it. */
export function warnOfOverridden(
  plugin: CniPlugin | undefined,
  cluster: Cluster,
  built: readonly KubeObject[],
  finished: readonly KubeObject[],
): Diagnostic[] {
  if (!plugin?.importSettings || cluster.patches.length === 0) return [];
  const [meant, actual] = [built, finished].map((objects): ImportedSettings | undefined =>
    callPlugin(plugin.name, 'read its settings', () =>
      plugin.importSettings?.({ objects, resources: [], nodes: [] }),
    ),
  );
  if (!meant || !actual) return [];
  const defaults = valueAt(plugin.options['~standard'].validate({}), 'value');
  const deleted = deletedValues(cluster.patches);
  const options = Object.keys(meant.options).filter((name) => {
    const value = meant.options[name];
    return (
      valueAt(cluster.networking?.options, name) !== valueAt(defaults, name) &&
      typeof value !== 'object' &&
      Object.hasOwn(actual.options, name) &&
      textOf(value) !== textOf(actual.options[name]) &&
      !(actual.options[name] === undefined && deleted.includes(textOf(value)))
    );
  });
  const field = meant.podCIDRs ? 'podCIDRs' : 'usualPodCIDRs';
  const hidesRange = actual[field] && textOf(meant[field]) !== textOf(actual[field]);
  return [...options, ...(hidesRange ? ['podCIDR'] : [])].map((name) => ({
    severity: 'warning',
    code: 'option-overridden',
    message: `${name} has no effect, because a patch sets the field that it goes to. Change that patch too, or remove it.`,
  }));
}

const textOf = (value: unknown): string => String(value).toLowerCase();

/** A patch that deletes a variable by its value means just that, and lets any other value through. */
function deletedValues(patch: unknown): string[] {
  if (typeof patch !== 'object' || patch === null) return [];
  return isDeletion(patch)
    ? [textOf(valueAt(patch, 'value'))]
    : Object.values(patch).flatMap(deletedValues);
}

// A patch that fixes a whole field, as those of `import` may, hides every later change of an option in it.
import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt, type Diagnostic, type KubeObject } from '../../base/index.js';
import type { Cluster } from '../../cluster/model/cluster.js';
import type { CniPlugin, ImportedSettings } from '../../contract/index.js';
import { withoutDigest } from '../../kit/image.js';
import { applyImageSettings, containersIn } from '../../overrides/images.js';
import { isDeletion } from '../../overrides/merge.js';
import { callPlugin } from '../../plugins/call.js';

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
  const options = hiddenOptions(plugin, cluster, meant.options, actual.options);
  const field = meant.podCIDRs ? 'podCIDRs' : 'usualPodCIDRs';
  // A patch may add a range of the other family.
  const hidesRange = meant[field]?.some((range) => actual[field]?.includes(range) === false);
  const names = [...options, ...(hidesRange ? ['podCIDR'] : [])];

  const release = releaseOf(meant.options.version);
  const mirrored = built.map((object) => applyImageSettings(object, cluster));
  const left =
    release && release === releaseOf(actual.options.version)
      ? imagesLeftBehind(release, mirrored, finished)
      : [];
  return [
    ...names.map((name) => `${name} has no effect, because a patch sets the same field.`),
    ...left.map((image) => `version is ${release}, but a patch sets the image ${image}.`),
  ].map((cause) => ({
    severity: 'warning',
    code: 'option-overridden',
    message: `${cause} Change that patch too, or remove it.`,
  }));
}

/** An option that the file leaves out does not count, as the patch may be the way in which it is set. */
function hiddenOptions(
  plugin: CniPlugin,
  { networking, spec, patches }: Cluster,
  meant: ImportedSettings['options'],
  actual: ImportedSettings['options'],
): string[] {
  const defaults = valueAt(plugin.options['~standard'].validate({}), 'value');
  const keys = [plugin.name, ...(plugin.aliases ?? [])];
  const isChosen = (path: string[]): boolean =>
    keys.some((key) => valueAt(spec, 'networking', key, ...path) !== undefined) ||
    !isDeepStrictEqual(valueAt(networking?.options, ...path), valueAt(defaults, ...path));
  const deleted = deletedValues(patches);
  // Both sides, since a plugin may leave out a value that is at its default.
  const hidden = [meant, actual].flatMap(leavesOf).filter((path) => {
    const [value, inEffect] = [meant, actual].map((options) => valueAt(options, ...path));
    return (
      textOf(value) !== textOf(inEffect) &&
      Object.hasOwn(actual, path[0] ?? '') &&
      !(inEffect === undefined && deleted.includes(textOf(value))) &&
      isChosen(path)
    );
  });
  return [...new Set(hidden.map((path) => path.join('.')))];
}

/** The way to each value in a map, or in a list of named items. Any other list is one value. */
function leavesOf(value: unknown): string[][] {
  if (isDeepStrictEqual(value, []) || isDeepStrictEqual(value, {})) return [];
  const parts = Array.isArray(value)
    ? value.map((item: unknown) => [valueAt(item, 'name'), item])
    : Object.entries(isRecord(value) ? value : {});
  const paths = parts.flatMap(([key, part]) =>
    typeof key === 'string' && !(key === 'name' && valueAt(value, 'value') !== undefined)
      ? leavesOf(part).map((path) => [key, ...path])
      : [],
  );
  return paths.length > 0 ? paths : [[]];
}

const textOf = (value: unknown): string => String(value).toLowerCase();

/** A patch that deletes a variable by its value means just that, and lets any other value through. */
function deletedValues(patch: unknown): string[] {
  if (typeof patch !== 'object' || patch === null) return [];
  return isDeletion(patch)
    ? [textOf(valueAt(patch, 'value'))]
    : Object.values(patch).flatMap(deletedValues);
}

/** Those of another release, where the container or the repository otherwise follows the version. */
function imagesLeftBehind(
  release: string,
  built: readonly KubeObject[],
  finished: readonly KubeObject[],
): string[] {
  const partsIn = (objects: readonly KubeObject[]): Record<string, string | undefined>[] =>
    containersIn(objects).map(({ name, image }) => {
      const [, repository, tag] = /^(.*):([^/]+)$/.exec(withoutDigest(image)) ?? [];
      return { name, repository, tag, release: releaseOf(tag) };
    });
  const following = partsIn(built).filter((one) => one.release === release);
  const left = partsIn(finished).filter(
    (one) =>
      (one.release ?? release) !== release &&
      following.some(({ name, repository }) => name === one.name || repository === one.repository),
  );
  return [...new Set(left.map(({ repository, tag }) => `${repository}:${tag}`))];
}

const releaseOf = (tag: unknown): string | undefined => /^v?(\d+\.\d+\.\d+)/.exec(String(tag))?.[1];

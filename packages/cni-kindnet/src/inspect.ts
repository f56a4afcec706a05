import { readContainer, readFlags, valueAt } from '@netloom/core/plugin';
import type { AddonFacts, KubeObject } from '@netloom/core/plugin';
import { DAEMON, WORKLOAD } from './objects/names.js';

/** No object states the pod range: each node takes its own from its Node. */
export function inspect(objects: readonly KubeObject[]): AddonFacts {
  // The former image reached v1.8, and leaving it for v1.0.0 of the present one is no downgrade.
  if (runsFormerImage(objects)) return {};
  return { version: readContainer(objects, WORKLOAD, DAEMON)?.imageTag };
}

/** Before kindnet moved to registry.k8s.io, its image was named `kindnetd`. */
export function runsFormerImage(objects: readonly KubeObject[]): boolean {
  return objects.some((object) => {
    const image = valueAt(object, 'spec', 'template', 'spec', 'containers', DAEMON, 'image');
    return typeof image === 'string' && /kindnetd([:@]|$)/.test(image);
  });
}

/** Gives the last value of a flag, as that is the one that counts. */
export function flagReader(commandLine: readonly string[]): (name: string) => string | undefined {
  // Go takes a flag with one dash too.
  const flags = readFlags(commandLine.map((word) => word.replace(/^-(?=\w)/, '--')));
  return (name) => flags.get(name)?.at(-1);
}

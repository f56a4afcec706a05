import type { ClusterFacts } from '@netloom/core/plugin';
import type { Options } from '../../options/index.js';
import { chosenSettings } from './chosen.js';
import { FIXED } from './fixed.js';

/** The data of `cilium-config`. */
export function configOf(cluster: ClusterFacts, options: Options): Record<string, string> {
  // Several times faster than spreading objects of this many keys.
  const config = new Map<string, string>();
  for (const settings of [FIXED, chosenSettings(cluster, options), options.extraConfig ?? {}]) {
    for (const [key, value] of Object.entries(settings)) {
      if (value === undefined) config.delete(key);
      else config.set(key, String(value));
    }
  }
  return Object.fromEntries(config);
}

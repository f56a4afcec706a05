import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import bumps from './bumps.json' with { type: 'json' };
import { guards } from './guards.js';
import { importSettings } from './import.js';
import { inspect } from './inspect.js';
import { coexistence, leftovers } from './migration.js';
import { nodeBuilders } from './node.js';
import { buildObjects } from './objects/index.js';
import { WORKLOAD } from './objects/names.js';
import { optionsSchema, type KindnetOptions, type Options } from './options/index.js';
import { samples } from './samples.js';
import { traits } from './traits.js';
import { validate } from './validate.js';

export type { KindnetOptions };

export const kindnet: CniPlugin<KindnetOptions, Options> = defineCni({
  contract: 1,
  name: 'kindnet',
  description: 'kindnet: plain routes between nodes, with network policy and a DNS cache',
  options: optionsSchema,
  samples,
  validate,
  addons: [
    {
      name: 'networking.kindnet',
      bumps: bumps['networking.kindnet'],
      // kOps gives this variant to every Kubernetes version, whatever its name says.
      variants: [{ id: 'k8s-1.32', build: buildObjects }],
      workload: WORKLOAD,
      needsRollingUpdate: 'all',
      version: (options) => options.version,
      createOnlyHint:
        'These CRDs have open schemas, and would erase real ones. For another tool, set crds to none.',
      inspect,
      guards,
    },
  ],
  nodeBuilders,
  traits,
  importSettings,
  coexistence,
  leftovers,
});

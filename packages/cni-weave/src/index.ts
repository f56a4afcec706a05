import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import bumps from './bumps.json' with { type: 'json' };
import { guards } from './guards.js';
import { importSettings } from './import.js';
import { inspect } from './inspect.js';
import { coexistence, leftovers } from './migration.js';
import { nodeBuilders } from './node.js';
import { buildObjects } from './objects/index.js';
import { WORKLOAD } from './objects/names.js';
import { optionsSchema, type Options, type WeaveOptions } from './options/index.js';
import { samples } from './samples.js';
import { traits } from './traits.js';
import { validate } from './validate.js';

export type { WeaveOptions };

export const weave: CniPlugin<WeaveOptions, Options> = defineCni({
  contract: 1,
  name: 'weave',
  description: 'Weave Net: a mesh overlay with network policy and optional encryption',
  options: optionsSchema,
  samples,
  validate,
  addons: [
    {
      name: 'networking.weave',
      bumps: bumps['networking.weave'],
      variants: [{ id: 'k8s-1.12', kubernetes: '>=1.12.0', build: buildObjects }],
      workload: WORKLOAD,
      version: (options) => options.version,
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

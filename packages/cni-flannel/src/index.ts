import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import bumps from './bumps.json' with { type: 'json' };
import { guards } from './guards.js';
import { importSettings } from './import.js';
import { inspect } from './inspect.js';
import { coexistence, leftovers } from './migration.js';
import { nodeBuilders } from './node.js';
import { buildObjects } from './objects/index.js';
import { WORKLOAD } from './objects/names.js';
import { optionsSchema, type FlannelOptions, type Options } from './options.js';
import { samples } from './samples.js';
import { traits } from './traits.js';
import { validate } from './validate.js';

export type { FlannelOptions };

export const flannel: CniPlugin<FlannelOptions, Options> = defineCni({
  contract: 1,
  name: 'flannel',
  description: 'Flannel: a plain overlay, without network policy',
  options: optionsSchema,
  samples,
  validate,
  addons: [
    {
      name: 'networking.flannel',
      bumps: bumps['networking.flannel'],
      variants: [{ id: 'k8s-1.25', kubernetes: '>=1.25.0', build: buildObjects }],
      workload: WORKLOAD,
      version: (options) => options.version,
      supports: {
        range: '>=0.27.0 <0.29.0',
        reason: 'Its permissions and settings are those of Flannel 0.27 and 0.28.',
        option: 'version',
      },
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

import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import bumps from './bumps.json' with { type: 'json' };
import { guards } from './guards.js';
import { importSettings } from './import.js';
import { inspect } from './inspect.js';
import { coexistence, leftovers } from './migration.js';
import { nodeBuilders } from './node.js';
import { buildObjects } from './objects/index.js';
import { WORKLOAD } from './objects/names.js';
import { optionsSchema, type KubeRouterOptions, type Options } from './options.js';
import { samples } from './samples.js';
import { traits } from './traits.js';
import { validate } from './validate.js';

export type { KubeRouterOptions };

export const kubeRouter: CniPlugin<KubeRouterOptions, Options> = defineCni({
  contract: 1,
  name: 'kuberouter',
  aliases: ['kubeRouter'],
  description: 'kube-router: BGP routing, network policy, and Services by IPVS',
  options: optionsSchema,
  samples,
  validate,
  addons: [
    {
      name: 'networking.kuberouter',
      bumps: bumps['networking.kuberouter'],
      variants: [{ id: 'k8s-1.12', build: buildObjects }],
      workload: WORKLOAD,
      version: (options) => options.version,
      supports: {
        range: '>=2.8.0 <2.12.0',
        reason: 'Its flags and permissions are those of kube-router 2.8 to 2.11.',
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

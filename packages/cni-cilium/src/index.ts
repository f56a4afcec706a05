import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import bumps from './bumps.json' with { type: 'json' };
import { customResources } from './guards/config.js';
import { guards } from './guards/index.js';
import { importSettings } from './import.js';
import { inspect } from './inspect.js';
import { coexistence, leftovers } from './migration.js';
import { nodeBuilders } from './node.js';
import { builderFor } from './objects/index.js';
import { ADDON, RELOADED_SECRETS, WORKLOAD } from './objects/names.js';
import { hubbleIssuerOf } from './options/datapath.js';
import { optionsSchema } from './options/index.js';
import type { CiliumOptions, CiliumPoolOptions, Options, WithoutPool } from './options/index.js';
import { samples } from './samples.js';
import { traits } from './traits.js';
import { validate } from './validate/index.js';

export type { CiliumOptions, CiliumPoolOptions };

const plugin: CniPlugin<CiliumPoolOptions, Options> = defineCni({
  contract: 1,
  name: 'cilium',
  description: 'Cilium: eBPF pod networking, with network policy, encryption and Hubble',
  options: optionsSchema,
  samples,
  validate,
  addons: [
    {
      name: ADDON,
      bumps: bumps[ADDON],
      variants: [
        // The id is kOps' own. The range starts with policy/v1.
        { id: 'k8s-1.16', kubernetes: '>=1.21.0 <1.30.0', build: builderFor('annotations') },
        { id: 'k8s-1.30', kubernetes: '>=1.30.0', build: builderFor('field') },
      ],
      workload: WORKLOAD,
      needsRollingUpdate: 'all',
      needsPKI: (options) => hubbleIssuerOf(options) === 'certmanager',
      version: (options) => options.version,
      supports: {
        range: '>=1.18.0 <1.19.0',
        reason: 'Its settings and permissions are those of Cilium 1.18.',
        option: 'version',
      },
      reloads: RELOADED_SECRETS.map((name) => ({ kind: 'Secret', name })),
      customResources,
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

/** It takes `CiliumPoolOptions` too: name that type, as in `renderProvider<CiliumPoolOptions>(cilium, …)`. */
export const cilium = plugin as CniPlugin<CiliumOptions, WithoutPool<Options>>;

import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import { importSettings } from './import.js';
import { coexistence, leftovers } from './migration.js';
import { cniNodeBuilders, nodeBuilders } from './node/index.js';
import { cniOptionsSchema, optionsSchema } from './options.js';
import type { CniOptions, KubenetOptions, Options } from './options.js';
import { cniSamples, samples } from './samples.js';
import { cniTraits, externalTraits, kubenetTraits } from './traits.js';
import { validate } from './validate.js';

export type { CniOptions, KubenetOptions };

const bridged = {
  contract: 1,
  options: optionsSchema,
  samples,
  validate,
  nodeBuilders,
  coexistence,
  leftovers,
};

export const kubenet: CniPlugin<KubenetOptions, Options> = defineCni({
  ...bridged,
  name: 'kubenet',
  description: 'A bridge on each node, and cloud routes between nodes',
  traits: kubenetTraits,
  importSettings,
});

export const external: CniPlugin<KubenetOptions, Options> = defineCni({
  ...bridged,
  name: 'external',
  description: 'kubenet on each node, with the routes between nodes left to you',
  traits: externalTraits,
});

export const cni: CniPlugin<CniOptions, Required<CniOptions>> = defineCni({
  contract: 1,
  name: 'cni',
  description: 'The standard CNI binaries alone: you install the network',
  options: cniOptionsSchema,
  samples: cniSamples,
  nodeBuilders: cniNodeBuilders,
  traits: cniTraits,
});

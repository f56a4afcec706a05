import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import bumps from './bumps.json' with { type: 'json' };
import { guards } from './guards.js';
import { importSettings } from './import.js';
import { inspect } from './inspect.js';
import { coexistence, leftovers } from './migration.js';
import { nodeBuilders } from './node/index.js';
import { inputs } from './objects/crds.js';
import { buildObjects } from './objects/index.js';
import { WORKLOAD } from './objects/names.js';
import { versionOf } from './options/images.js';
import { optionsSchema, type AmazonVpcOptions, type Options } from './options/index.js';
import { samples } from './samples.js';
import { traits } from './traits.js';
import { validate } from './validate.js';

export type { AmazonVpcOptions };

export const amazonVpc: CniPlugin<AmazonVpcOptions, Options> = defineCni({
  contract: 1,
  name: 'amazonvpc',
  aliases: ['amazonVPC'],
  description: "The Amazon VPC CNI: pods get addresses of the nodes' own subnets",
  options: optionsSchema,
  samples,
  validate,
  addons: [
    {
      name: 'networking.amazon-vpc-routed-eni',
      bumps: bumps['networking.amazon-vpc-routed-eni'],
      variants: [{ id: 'k8s-1.16', kubernetes: '>=1.16.0', build: buildObjects }],
      workload: WORKLOAD,
      needsRollingUpdate: 'all',
      version: versionOf,
      createOnlyHint:
        "These CRDs have open schemas, and would erase real ones. For another tool, set crds to Amazon's own file, or to none.",
      inputs,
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

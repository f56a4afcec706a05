import { defineCni, type CniPlugin } from '@netloom/core/plugin';
import bumps from './bumps.json' with { type: 'json' };
import { inputs } from './objects/crds/file.js';
import { guards } from './guards/index.js';
import { customResources } from './guards/resources.js';
import { importSettings } from './import.js';
import { inspect } from './inspect.js';
import { coexistence, leftovers } from './migration.js';
import { nodeBuilders } from './node.js';
import { buildObjects } from './objects/index.js';
import { WORKLOAD } from './objects/names.js';
import { optionsSchema, type CalicoOptions, type Options } from './options/index.js';
import { samples } from './samples.js';
import { traits } from './traits.js';
import { validate } from './validate/index.js';

export type { CalicoOptions };

export const calico: CniPlugin<CalicoOptions, Options> = defineCni({
  contract: 1,
  name: 'calico',
  description: 'Calico: routed or tunnelled pod traffic, with network policy, eBPF and WireGuard',
  options: optionsSchema,
  samples,
  validate,
  addons: [
    {
      name: 'networking.projectcalico.org',
      bumps: bumps['networking.projectcalico.org'],
      variants: [{ id: 'k8s-1.25', kubernetes: '>=1.25.0', build: buildObjects }],
      workload: WORKLOAD,
      version: (options) => options.version,
      supports: {
        range: '>=3.28.0 <3.33.0',
        reason: 'Other releases need other CRDs and permissions.',
        option: 'version',
      },
      createOnlyHint:
        "These CRDs have open schemas, and would erase real ones. For another tool, set crds to Calico's own file, or to none.",
      inputs,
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

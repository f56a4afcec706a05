import { describeCni } from '@netloom/testkit';
import { ignoredOptions } from './options/ignored.js';
import { cilium } from './index.js';
import { certManagerCrds } from './testing/cert-manager.js';

describeCni(cilium, {
  crds: certManagerCrds,
  values: {
    ...Object.fromEntries(Object.keys(ignoredOptions()).map((name) => [name, [true]])),
    identityAllocationMode: ['kvstore'],
  },
});

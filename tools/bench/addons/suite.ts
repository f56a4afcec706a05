import { hasTestData, skipNotice } from '../../test-support/test-data.js';
import { NETLOOM, type Figure } from '../figure.js';
import { alternate, samplesOf, type Suite } from '../suite.js';
import { generatedChannel } from './generate.js';
import { runScenario, APPLY_CASES, type Scenario } from './scenario.js';
import { installPeers, netloomApply } from './tools.js';
import { kopsChannel, writeVersions } from './channel.js';

/** Each bound is a multiple of kubectl's time. */
const NETWORKS = [
  {
    name: 'loopback',
    roundTripMs: 0,
    bounds: { install: 0.8, 'nothing to do': 0.3, 'one value changed': 0.42 },
  },
  {
    name: '30 ms',
    roundTripMs: 30,
    bounds: { install: 0.42, 'nothing to do': 0.1, 'one value changed': 0.17 },
  },
];

export const addons: Suite = async (bench) => {
  bench.progress(
    hasTestData()
      ? "applying kOps' channel"
      : `${skipNotice("kOps' channel")} Applying a generated one instead.`,
  );
  const work = await writeVersions(
    hasTestData() ? await kopsChannel() : generatedChannel(1),
    bench.scratch,
  );
  const { kubectl, helm } = await installPeers(bench);

  const figures: Figure[] = [];
  for (const { name, roundTripMs, bounds } of NETWORKS) {
    const turn = (apply: Scenario['apply']) => () =>
      runScenario(bench, { work, apply, kubectl, roundTripMs });
    const results = await alternate(bench, {
      [NETLOOM]: turn(netloomApply(bench)),
      kubectl: turn(({ manifests }) => [kubectl, 'apply', '--server-side', '-Rf', manifests]),
      Helm: turn(({ chart }) => [helm, 'upgrade', '--install', 'addons', chart]),
    });
    for (const step of APPLY_CASES) {
      figures.push({
        name: `${step}, ${name}`,
        unit: 's',
        samples: samplesOf(results, (runs) => runs[step].seconds),
        target: { atMost: bounds[step], times: 'kubectl' },
      });
    }
  }
  return figures;
};

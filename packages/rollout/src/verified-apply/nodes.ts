import type { KubeObject } from '@netloom/core';
import { sleep } from '@netloom/io/abort';
import type { Kube } from '@netloom/kube';
import { listAt, namedIn } from '../nodes/facts.js';
import { NODES } from '../nodes/resources.js';

/** A kubelet looks at its runtime every 5 s, and reports every 10 s. */
const CATCH_UP_MS = 30_000;

/** A Node turns Ready some time after its CNI's pod does, and the probe would pass over it until then. */
export async function waitForKubelets(
  kube: Kube,
  signal: AbortSignal | undefined,
  names?: readonly string[],
): Promise<void> {
  const deadline = performance.now() + CATCH_UP_MS;
  for (;;) {
    const nodes = await kube.list(NODES, { signal });
    if (!namedIn(nodes, names).some(lacksNetwork) || performance.now() > deadline) return;
    await sleep(500 + nodes.length * 5, signal);
  }
}

function lacksNetwork(node: KubeObject): boolean {
  return listAt(node, 'status', 'conditions').some(
    ({ type, status, message }) =>
      type === 'Ready' && status === 'False' && String(message).includes('NetworkReady=false'),
  );
}

import { NetloomError } from '@netloom/core';
import type { CloudProvider, PreflightRequest, PreflightResult } from '@netloom/core';
import { withCluster } from '../cluster.js';
import type { Invocation } from '../command.js';
import type { FileFlag } from '../flags.js';
import { openFile } from '../source.js';
import { listNodes } from './nodes.js';

/** The needs of the file that `-f` names, and the cluster's Nodes. */
export async function readRequest(
  invocation: Invocation<FileFlag>,
  cloud: string,
): Promise<PreflightRequest> {
  const { flags, io, output } = invocation;
  const { cluster, traits: cni = {} } = await openFile(invocation, { skipRemoteInputs: true });
  if (!cluster) {
    throw new NetloomError(
      'not-a-cluster-file',
      `${flags.file} is a channel, which does not say what it needs from the cloud.`,
      {
        hint: 'Give a file with "kind: Cluster".',
      },
    );
  }
  const { networking, cloudPlugin } = cluster;
  const stated = cloudPlugin?.name ?? cluster.cloud ?? cloud;
  if (stated !== cloud) {
    throw new NetloomError('cloud-differs', `The file is for ${stated}, and not for ${cloud}.`, {
      hint: `Check the file, or give --cloud-provider ${stated}.`,
    });
  }
  output.progress('Reading the Nodes');
  return {
    cluster,
    cni,
    cniField: networking && `spec.networking.${networking.provider}`,
    options: cloudPlugin?.options,
    nodes: await withCluster(flags, (kube) => listNodes(kube, io.signal)),
  };
}

export async function runPreflight(
  { preflight }: CloudProvider,
  request: PreflightRequest,
  signal: AbortSignal,
): Promise<readonly PreflightResult[]> {
  if (preflight) return preflight.run(request, { signal });
  const detail = "This cloud's plugin cannot check a cluster file against its servers.";
  return [{ kind: 'servers', name: 'the cluster file', state: 'unchecked', detail }];
}

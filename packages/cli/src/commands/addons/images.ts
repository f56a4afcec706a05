import {
  applyImageSettings,
  isRecord,
  NetloomError,
  renderChannel,
  valueAt,
  type Cluster,
} from '@netloom/core';
import type { Invocation } from '../command.js';
import type { FileFlag, OnlyFlag, ProbeImageFlag } from '../flags.js';
import { openFile } from '../source.js';

interface Flags extends FileFlag, OnlyFlag, ProbeImageFlag {
  readonly probe?: boolean;
  readonly agent?: boolean;
  readonly agentImage?: string;
}

export async function images(invocation: Invocation<Flags>): Promise<number> {
  const { flags, output } = invocation;
  const channel = await openFile(invocation);
  const { addons, warnings } = await renderChannel(channel, { only: flags.only });
  // That one is about applying a rendering with another tool.
  output.diagnose(warnings.filter(({ code }) => code !== 'create-only-objects'));
  const probe = flags.probe ? (await import('@netloom/probe')).probeImage : undefined;
  const found = [
    ...addons.flatMap(({ manifest }) => manifest.objects().flatMap(imagesIn)),
    flags.probeImage ?? probe?.(channel.cluster),
    flags.agentImage ?? (flags.agent ? agentImage(channel.cluster) : undefined),
  ];
  const list = [...new Set(found.filter((image) => image !== undefined))].sort();
  output.show({ images: list }, () => list.map((image) => [image]));
  return 0;
}

/** At any depth, so that Jobs, CronJobs and the pod templates of custom resources count too. */
function imagesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(imagesIn);
  if (!isRecord(value)) return [];
  const images = [
    ...[value.initContainers, value.containers].flat().map((one) => valueAt(one, 'image')),
    ...[value.volumes].flat().map((volume) => valueAt(volume, 'image', 'reference')),
  ];
  return [
    ...images.filter((image): image is string => typeof image === 'string' && image !== ''),
    ...Object.values(value).flatMap(imagesIn),
  ];
}

function agentImage(cluster: Cluster | undefined): string | undefined {
  if (!cluster?.agentImage) {
    throw new NetloomError('agent-image', "The file does not name Netloom's image.", {
      hint: 'Set spec.netloom.agentImage, or pass --agent-image.',
    });
  }
  const spec = { containers: [{ name: 'agent', image: cluster.agentImage }] };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'agent' }, spec };
  return imagesIn(applyImageSettings(pod, cluster))[0];
}

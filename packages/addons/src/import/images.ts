import { isDeepStrictEqual } from 'node:util';
import { applyImageSettings, valueAt, withoutDigest, type KubeObject } from '@netloom/core';
import { listAt } from '../objects/content.js';
import { imagesOf, isWorkload } from '../objects/pod-template.js';
import { refOf } from '../objects/identity.js';
import type { Setting } from './draft.js';

type ImageSettings = Parameters<typeof applyImageSettings>[1];

const MIRRORS = ['containerProxy', 'containerRegistry'] as const;

/** The mirror, digests and pull secrets that may explain the live pods. Each would leave those pods as they are. */
export function imageSettings(
  rendered: readonly KubeObject[],
  live: readonly KubeObject[],
): Setting[] {
  const [ours, workloads] = [rendered, live].map((objects) =>
    objects.filter((object) => isWorkload(refOf(object))),
  ) as [KubeObject[], KubeObject[]];
  const images = [...new Set(workloads.flatMap(imagesOf))];
  const keeps = (objects: KubeObject[], settings: ImageSettings): boolean =>
    objects.every((one) => isDeepStrictEqual(applyImageSettings(one, settings), one));

  const mirrors = MIRRORS.flatMap((key) => {
    // What follows the mirror's name, for each of the plugin's images.
    const endings = ours.flatMap((one) =>
      imagesOf(applyImageSettings(one, { assets: { [key]: '-' } })).map((image) => image.slice(1)),
    );
    const prefixes = images
      .map(withoutDigest)
      .flatMap((image) =>
        endings.filter((end) => image.endsWith(end)).map((end) => image.slice(0, -end.length)),
      );
    // The registry that the images come from anyway is no mirror.
    const explains = (assets: ImageSettings['assets']): boolean =>
      keeps(workloads, { assets }) && !keeps(ours, { assets });
    return [...new Set(prefixes)]
      .filter((value) => explains({ [key]: value }))
      .map((value) => ({ path: ['spec', 'assets', key], value }));
  });
  const pinnedImages = images.filter((image) => /:[^/]+@/.test(image));
  const imagePullSecrets = listAt(workloads[0], 'spec', 'template', 'spec', 'imagePullSecrets').map(
    (secret) => String(valueAt(secret, 'name')),
  );
  const lists = Object.entries({ pinnedImages, imagePullSecrets })
    .filter(([key, value]) => value.length > 0 && keeps(workloads, { [key]: value }))
    .map(([key, value]) => ({ path: ['spec', 'netloom', key], value }));
  return [...mirrors.slice(0, 1), ...lists].map((setting) => ({
    ...setting,
    origin: 'the running pod templates',
  }));
}

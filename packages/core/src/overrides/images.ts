import { isRecord, itemsAt, mapValues, valueAt } from '../base/index.js';
import type { Diagnostic, KubeObject } from '../base/index.js';
import type { Assets, ImageSettings } from '../contract/index.js';
import { withoutDigest } from '../kit/image.js';

type Pod = Record<string, unknown>;

const CONTAINER_LISTS = ['containers', 'initContainers'];
const REGISTRY_HOST = /^(localhost|[^/.:]*[.:][^/]*)\//;

/** Gives every pod in the object, at any depth, the cluster's registry, digests and pull secrets. */
export function applyImageSettings(object: KubeObject, settings: ImageSettings): KubeObject {
  const { assets = {}, pinnedImages = [], imagePullSecrets = [] } = settings;
  const hasMirror = assets.containerRegistry || assets.containerProxy;
  if (!hasMirror && pinnedImages.length + imagePullSecrets.length === 0) return object;
  // Compared once rewritten, so that a pin may have the upstream name or the mirror's.
  const pins = pinnedImages.map((pin) => rewriteImage(pin, assets));
  const resolve = (stated: string): string => {
    const image = rewriteImage(stated, assets);
    return pins.find((pin) => withoutDigest(pin) === image) ?? image;
  };
  return mapPods(object, (pod) =>
    withPullSecrets(mapImages(pod, resolve), imagePullSecrets),
  ) as KubeObject;
}

/** Whoever pins one image means to pin all, so this also shows a pin that a new version left behind. */
export function warnOfUnpinned(addon: string, objects: readonly KubeObject[]): Diagnostic[] {
  const images = containersIn(objects).map(({ image }) => image);
  const unpinned = new Set(images.filter((image) => image === withoutDigest(image)));
  if (unpinned.size === 0) return [];
  return [
    {
      severity: 'warning',
      code: 'image-not-pinned',
      message: `The file pins images by digest, but ${addon} pulls these by tag alone: ${[...unpinned].sort().join(', ')}.`,
      hint: 'A digest names one image. Add each of these to spec.netloom.pinnedImages, as IMAGE:TAG@sha256:DIGEST.',
    },
  ];
}

/** Those that state an image, in pods at any depth. */
export function containersIn(objects: readonly KubeObject[]): { name: string; image: string }[] {
  const containers: unknown[] = [];
  mapPods(objects, (pod) => {
    containers.push(...CONTAINER_LISTS.flatMap((list) => itemsAt(pod, list)));
    return pod;
  });
  return containers.flatMap((container) => {
    const image = valueAt(container, 'image');
    return typeof image === 'string' ? [{ name: String(valueAt(container, 'name')), image }] : [];
  });
}

function mapPods(value: unknown, change: (pod: Pod) => Pod): unknown {
  if (Array.isArray(value)) return value.map((item) => mapPods(item, change));
  if (!isRecord(value)) return value;
  const copy = mapValues(value, (field) => mapPods(field, change));
  const containers = CONTAINER_LISTS.flatMap((list) => itemsAt(copy, list));
  return containers.some((container) => valueAt(container, 'image')) ? change(copy) : copy;
}

function mapImages(pod: Pod, change: (image: string) => string): Pod {
  return mapValues(pod, (field, key) =>
    CONTAINER_LISTS.includes(key) && Array.isArray(field)
      ? field.map((container: unknown) =>
          isRecord(container) && typeof container.image === 'string'
            ? { ...container, image: change(container.image) }
            : container,
        )
      : field,
  );
}

function withPullSecrets(pod: Pod, names: readonly string[]): Pod {
  const own = itemsAt(pod, 'imagePullSecrets');
  const added = names.filter((name) => !valueAt(own, name)).map((name) => ({ name }));
  return added.length > 0 ? { ...pod, imagePullSecrets: [...own, ...added] } : pod;
}

/** The names are kOps', so that a mirror filled by `kops get assets --copy` serves them. */
export function rewriteImage(image: string, { containerRegistry, containerProxy }: Assets): string {
  const mirror = containerRegistry || containerProxy;
  if (!mirror) return image;
  const prefix = `${mirror.replace(/\/+$/, '')}/`;
  if (image.startsWith(prefix)) return image;
  return containerRegistry
    ? prefix + image.replace(/^registry\.k8s\.io\//, '').replaceAll('/', '-')
    : prefix + image.replace(REGISTRY_HOST, '');
}

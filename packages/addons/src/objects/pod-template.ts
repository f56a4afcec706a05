import { configsUsedBy, isRecord, podTemplatePath, valueAt, type KubeObject } from '@netloom/core';
import type { Address } from '@netloom/kube';
import type { ObjectRef } from '../model/types.js';
import { listAt } from './content.js';
import { keyOf } from './identity.js';
import { CONFIG_MAPS, SECRETS } from './resources.js';

/** Counts restarts for changed configuration. A checksum would publish a hash of Secret values. */
const STAMP = 'netloom.dev/config-revision';
const KOPS_POD_LABEL = 'kops.k8s.io/managed-by';

function templateOf(workload: KubeObject): unknown {
  return valueAt(workload, 'spec', 'template');
}

export function stampOf(workload: KubeObject): number {
  return Number(valueAt(templateOf(workload), 'metadata', 'annotations', STAMP)) || 0;
}

/** Sets the stamp, and keeps kOps' pod label: to drop either would restart pods for nothing. */
export function withPodMetadata(desired: KubeObject, live: KubeObject, stamp: number): KubeObject {
  const copy = structuredClone(desired);
  const template = templateOf(copy);
  if (!isRecord(template) || !isRecord(template.metadata)) return desired;
  const { metadata } = template;
  const kopsLabel = valueAt(templateOf(live), 'metadata', 'labels', KOPS_POD_LABEL);
  if (kopsLabel !== undefined)
    metadata.labels = { [KOPS_POD_LABEL]: kopsLabel, ...mapAt(metadata.labels) };
  if (stamp > 0) metadata.annotations = { ...mapAt(metadata.annotations), [STAMP]: String(stamp) };
  return copy;
}

/** Sets the stamp, even to an earlier one. */
export function withStamp(workload: KubeObject, stamp: number): KubeObject {
  const copy = structuredClone(workload);
  const metadata = valueAt(templateOf(copy), 'metadata');
  if (!isRecord(metadata) || stampOf(workload) === stamp) return workload;
  metadata.annotations = {
    ...mapAt(metadata.annotations),
    [STAMP]: stamp > 0 ? String(stamp) : undefined,
  };
  return copy;
}

function mapAt(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function isOnDelete(workload: KubeObject): boolean {
  return valueAt(workload, 'spec', 'updateStrategy', 'type') === 'OnDelete';
}

/** The keys of the ConfigMaps and Secrets that a workload's pods read. */
export function configKeysOf(workload: KubeObject, namespace: string | undefined): string[] {
  return configsUsedBy(workload).map(({ kind, name }) =>
    keyOf({ apiVersion: 'v1', kind, namespace, name }),
  );
}

export function imagesOf(workload: KubeObject): string[] {
  const containers = ['initContainers', 'containers'].flatMap(
    (list) => valueAt(templateOf(workload), 'spec', list) ?? [],
  );
  return [...new Set(containers.map((container) => String(valueAt(container, 'image'))))].sort();
}

export function isWorkload({ apiVersion, kind, name }: ObjectRef): boolean {
  return podTemplatePath({ apiVersion, kind, metadata: { name } }) !== undefined;
}

/** The ConfigMaps and Secrets without which a workload's pods cannot start. */
export function requiredConfigsOf(workload: KubeObject, namespace: string | undefined): Address[] {
  return configsUsedBy(workload)
    .filter(({ optional }) => !optional)
    .map(({ kind, name }) => ({
      resource: kind === 'Secret' ? SECRETS : CONFIG_MAPS,
      namespace,
      name,
    }));
}

/** The Secrets with which a workload's pods pull their images. */
export function pullSecretsOf(workload: KubeObject, namespace: string | undefined): Address[] {
  return listAt(templateOf(workload), 'spec', 'imagePullSecrets')
    .map((reference) => valueAt(reference, 'name'))
    .flatMap((name) =>
      name && typeof name === 'string' ? [{ resource: SECRETS, namespace, name }] : [],
    );
}

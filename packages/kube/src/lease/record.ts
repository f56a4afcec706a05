import { isRecord, type KubeObject } from '@netloom/core';
import type { Address, Kube, Resource } from '../types.js';

export interface LeaseSpec {
  readonly holderIdentity?: string;
  readonly leaseDurationSeconds?: number;
  readonly acquireTime?: string;
  readonly renewTime?: string;
  readonly leaseTransitions?: number;
}

/** One holder's interest in one Lease. */
export interface Claim {
  readonly kube: Kube;
  readonly address: Address;
  readonly holder: string;
  readonly durationMs: number;
}

/** A Lease that names us, as last written. */
export interface Tenure {
  readonly object: KubeObject;
  /** The `performance.now()` from before that write was sent. */
  readonly since: number;
}

export const LEASES: Resource = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
};

export function specOf(object: KubeObject | undefined): LeaseSpec {
  return isRecord(object?.spec) ? object.spec : {};
}

/** By the server's clock. A time or a duration that is missing shows no expiry. */
export function hasExpired(kube: Kube, spec: LeaseSpec, assumedMs = Infinity): boolean {
  const ageMs = kube.serverTime().getTime() - Date.parse(spec.renewTime ?? spec.acquireTime ?? '');
  return ageMs >= durationOf(spec, assumedMs);
}

export const durationOf = ({ leaseDurationSeconds }: LeaseSpec, assumedMs: number): number =>
  leaseDurationSeconds ? leaseDurationSeconds * 1000 : assumedMs;

/** Whether the Lease names a holder whose time has not run out. It only reads. */
export async function isLeaseHeld(
  kube: Kube,
  lease: { readonly namespace: string; readonly name: string },
  options: { readonly signal?: AbortSignal } = {},
): Promise<boolean> {
  const spec = specOf(await kube.get({ resource: LEASES, ...lease }, options));
  return Boolean(spec.holderIdentity) && !hasExpired(kube, spec);
}

export function withSpec(object: KubeObject, changes: LeaseSpec): KubeObject {
  return { ...object, spec: { ...specOf(object), ...changes } };
}

/** The server's present, with the six decimals that a Lease demands. */
export function timestamp(kube: Kube): string {
  return kube.serverTime().toISOString().replace('Z', '000Z');
}

export function nameOf({ address }: Claim): string {
  return `${address.namespace}/${address.name}`;
}

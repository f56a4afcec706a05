import type { Kube, Resource } from '@netloom/kube';

/** What every request needs. */
export interface Connection {
  readonly kube: Kube;
  readonly signal?: AbortSignal;
}

function resource(kind: string, plural: string, namespaced: boolean, apiVersion = 'v1'): Resource {
  return { apiVersion, kind, plural, namespaced };
}

export const NODES = resource('Node', 'nodes', false);
export const NAMESPACES = resource('Namespace', 'namespaces', false);
export const PODS = resource('Pod', 'pods', true);
export const EVENTS = resource('Event', 'events', true);
export const SECRETS = resource('Secret', 'secrets', true);
export const SERVICES = resource('Service', 'services', true);
export const SERVICE_ACCOUNTS = resource('ServiceAccount', 'serviceaccounts', true);
export const POLICIES = resource('NetworkPolicy', 'networkpolicies', true, 'networking.k8s.io/v1');

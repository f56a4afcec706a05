import {
  isNetloomError,
  type BalancedService,
  type BalancerCall,
  type BalancerResult,
  type LoadBalancers,
} from '@netloom/core/cloud';
import { isRefusal, type Client } from '../client/index.js';
import { bareService, createContexts, lacksApi, type Settings } from './contexts.js';
import { forgetOrphanedParts, noteArrivals } from './lost-creates/arrivals.js';
import { collect } from './lost-creates/collect.js';
import { listMarked } from './lost-creates/sweep.js';
import { RECORD_ANNOTATION } from './model/index.js';
import type { OptionSections, ReconcileContext } from './model/index.js';
import { ensure } from './reconcile/ensure.js';
import { createMemberPass } from './reconcile/members-only.js';
import { remove, removed } from './reconcile/remove.js';
import { ANNOTATION_NAMES } from './spec/annotations.js';
import { explainTlsRefusal } from './spec/tls.js';

const ATTEMPTS = 3;
/** Neutron's 409s that a retry cannot fix. */
const SHORTAGES = ['OverQuota', 'IpAddressGenerationFailure', 'ExternalIpAddressExhausted'];
/** Asks the cloud nothing until it is called. */
export function createLoadBalancers(
  client: Client,
  config: OptionSections,
  settings: Settings = {},
): LoadBalancers {
  const { subnetId, networkId } = config.loadBalancer;
  if (!subnetId && !networkId) {
    settings.onWarning?.({
      severity: 'warning',
      code: 'openstack-lb-subnet-unset',
      message:
        "[LoadBalancer] has no subnet-id, so load balancers go on the nodes' subnet. That fails if the nodes are on several subnets.",
      hint: 'Set subnet-id under [LoadBalancer], or enabled = false if you want no load balancers.',
    });
  }
  const open = createContexts(client, config, settings);
  const memberPass = createMemberPass(client);

  /** A 409 means that the cloud has moved on since it was read, so the reconcile starts again. */
  async function attempt<T>(
    service: BalancedService,
    call: BalancerCall,
    work: (context: ReconcileContext) => Promise<T>,
  ): Promise<T> {
    const context = await open(service, call);
    for (let count = 1; ; count++) {
      try {
        await noteArrivals(context);
        return await work(context);
      } catch (error) {
        if (isNetloomError(error) && error.code === 'openstack-lb-subnet')
          context.topology.forget();
        if (!isRefusal(error, 409) || SHORTAGES.includes(error.fault.type) || count === ATTEMPTS)
          throw error;
      }
    }
  }

  return {
    ensure: (service, nodes, call = {}) =>
      attempt(service, call, async (context) =>
        call.onlyNodesChanged && (await memberPass({ context, nodes }))
          ? { ingress: service.ingress, annotations: {} }
          : ensure(context, nodes),
      ).catch((error: unknown) => {
        throw explainTlsRefusal(error, service, config);
      }),
    remove: (service, call = {}) =>
      attempt(service, call, removeAll).catch((error: unknown) => {
        // Without an API nothing can have been made, unless the Service shows that something was.
        const hadOne = RECORD_ANNOTATION in service.annotations || service.ingress.length > 0;
        if (!lacksApi(error) || hadOne) throw error;
        return removed(service, false);
      }),
    readsAnnotation: (name) => ANNOTATION_NAMES.includes(name),
    sweep: {
      async list(cluster, references, call = {}) {
        const context = await open(bareService(), call).catch((error: unknown) => {
          if (!lacksApi(error)) throw error;
        });
        const expected = references.map((one) => ({ ...one, cluster }));
        const backend = context?.backend;
        return backend ? listMarked({ ...call, client, backend, cluster, expected }) : [];
      },
      collect: (service, resources, call = {}) =>
        attempt(bareService(service), call, (context) => collect(context, resources)),
    },
  };
}

async function removeAll(context: ReconcileContext): Promise<BalancerResult> {
  const result = await remove(context);
  await forgetOrphanedParts(context);
  return result;
}

import {
  isNetloomError,
  type BalancedService,
  type BalancerCall,
  type CloudSettings,
} from '@netloom/core/cloud';
import { remembered, type Client } from '../client/index.js';
import { createLocks } from '../network/index.js';
import { detectBackend } from './backends/detect.js';
import type {
  OptionSections,
  PollPolicy,
  ReconcileContext,
  ServiceIdentity,
} from './model/index.js';
import { createTopology } from './placement/topology.js';
import { DEFAULT_POLL_POLICY } from './reconcile/wait.js';

export interface Settings extends Pick<CloudSettings, 'dryRun' | 'onWarning'> {
  readonly pollPolicy?: PollPolicy;
}

export type OpenContext = (
  service: BalancedService,
  call: BalancerCall,
) => Promise<ReconcileContext>;

/** The contexts share one back end, which is found when the first is opened. */
export function createContexts(
  client: Client,
  config: OptionSections,
  settings: Settings,
): OpenContext {
  const { pollPolicy = DEFAULT_POLL_POLICY, dryRun, onWarning } = settings;
  const detected = remembered(() => detectBackend(client, config.loadBalancer, { onWarning }));
  const topology = createTopology(client);
  const shared = { client, config, topology, locks: createLocks(), pollPolicy, dryRun: !!dryRun };
  return async (service, call) => {
    const { signal, intents, onWrite } = call;
    const said = new Set<string>();
    const warn: ReconcileContext['warn'] = (warning) => {
      if (!said.has(warning.message)) call.onWarning?.(warning);
      said.add(warning.message);
    };
    return { ...shared, backend: await detected(signal), service, signal, warn, intents, onWrite };
  };
}

/** Of a deleted Service only its name and UID are known, and work on a whole project has none. */
export function bareService(identity: Partial<ServiceIdentity> = {}): BalancedService {
  return {
    cluster: { name: '', uid: '' },
    uid: '',
    namespace: '',
    name: '',
    annotations: {},
    ports: [],
    ipFamilies: [],
    sourceRanges: [],
    clientIPAffinity: false,
    ingress: [],
    ...identity,
  };
}

export const lacksApi = (error: unknown): boolean =>
  isNetloomError(error) && error.code === 'openstack-lb-no-api';

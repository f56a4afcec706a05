import type { CloudProvider } from '@netloom/core';
import { describe, test } from 'vitest';
import { generalRules } from './general.js';
import { instanceRules } from './instances.js';
import { inventoryRules } from './inventory.js';
import { loadBalancerRules } from './load-balancers.js';
import { preflightRules } from './preflight.js';
import { routeRules } from './routes.js';
import type { Rule, TestCloud, Trial } from './types.js';

/** Resolves to false if the provider lacks the capability. Closes the cloud. */
export type ProviderCheck = (cloud: TestCloud) => Promise<boolean>;

/** Every check, by the name of its test. */
export const providerChecks: Record<string, ProviderCheck> = {
  ...checksOf('provider', generalRules, (provider) => provider),
  ...checksOf('instances', instanceRules, ({ instances }) => instances),
  ...checksOf('routes', routeRules, ({ routes }) => routes),
  ...checksOf('load balancers', loadBalancerRules, ({ loadBalancers }) => loadBalancers),
  ...checksOf('inventory', inventoryRules, ({ inventory }) => inventory),
  ...checksOf('preflight', preflightRules, ({ preflight }) => preflight),
};

/** A real cloud takes its time over a server. */
const TIMEOUT_MS = 600_000;

/**
 * Declares the conformance tests of a `CloudProvider`. Call it at the top level of a vitest file.
 * `start` runs before each test, and gives a cloud with no servers, routes or load balancers.
 */
export function describeCloudProvider(name: string, start: () => Promise<TestCloud>): void {
  describe(`${name}'s provider conforms`, { concurrent: false, timeout: TIMEOUT_MS }, () => {
    for (const [title, check] of Object.entries(providerChecks)) {
      test(title, async ({ skip }) => {
        if (!(await check(await start()))) skip('The provider lacks this capability.');
      });
    }
  });
}

function checksOf<Capability>(
  group: string,
  rules: Record<string, Rule<Capability>>,
  pick: (provider: CloudProvider) => Capability | undefined,
): Record<string, ProviderCheck> {
  const checks = Object.entries(rules).map(([name, rule]): [string, ProviderCheck] => [
    `${group}: ${name}`,
    async (cloud) => {
      const open: CloudProvider[] = [];
      const connect: Trial['connect'] = async (settings) => {
        // The machine's own credentials must never stand in for the test cloud's.
        const provider = await cloud.connect({ env: {}, ...settings });
        open.push(provider);
        return provider;
      };
      try {
        const capability = pick(await connect({}));
        if (capability) await rule(capability, { cloud, connect });
        return capability !== undefined;
      } finally {
        for (const provider of open) provider.close();
        await cloud.close();
      }
    },
  ]);
  return Object.fromEntries(checks);
}

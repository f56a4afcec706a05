import { inspect } from 'node:util';
import type { CloudProvider, SkippedWrite } from '@netloom/core';
import { expect } from 'vitest';
import { service } from './load-balancers.js';
import { needs } from './preflight.js';
import { member, wanted } from './routes.js';
import type { Rule } from './types.js';

export const generalRules: Record<string, Rule<CloudProvider>> = {
  async 'a check finds no failure in a sound cloud, and writes nothing'(_, { connect }) {
    const writes: SkippedWrite[] = [];
    const features = await (await connect({ dryRun: (write) => writes.push(write) })).check();
    expect(features).not.toEqual([]);
    expect(features.filter(({ state }) => state === 'failed')).toEqual([]);
    const unexplained = features.filter(({ state, detail }) => state === 'missing' && !detail);
    expect(unexplained, 'A lack must say what it will cost').toEqual([]);
    expect(writes).toEqual([]);
  },

  async 'no secret reaches a result, an error or a callback'(_, { cloud, connect }) {
    const { node } = await member(cloud, 1);
    const request = needs([node]);
    const told: unknown[] = [];
    const tell = (value: unknown): void => void told.push(value);
    const settings = { dryRun: tell, onRequest: tell, onWarning: tell };
    const provider = await connect(settings);
    const useAll = async (): Promise<void> => {
      await provider.check().then(tell, tell);
      await provider.preflight?.run(request).then(tell, tell);
      await provider.inventory?.list({}, { onWarning: tell }).then(tell, tell);
      await provider.instances?.lookUp([node]).then(tell, tell);
      await provider.routes?.sync(wanted(node)).then(tell, tell);
      await provider.loadBalancers
        ?.ensure(service(80), [{ ...node, labels: {} }], { onWarning: tell, onWrite: tell })
        .then(tell, tell);
    };
    await useAll();
    await cloud.interrupt();
    await useAll();
    await connect(settings).catch(tell);

    const text = inspect(told, { depth: null, maxArrayLength: null, maxStringLength: null });
    // By position, so that the failure does not print what it found.
    const leaked = cloud.secrets.flatMap((secret, index) => (text.includes(secret) ? index : []));
    expect(leaked, 'The positions in "secrets" of those that got out').toEqual([]);
  },
};

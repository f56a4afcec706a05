import { NetloomError } from '@netloom/core';
import { readRequest, runPreflight } from './preflight.js';
import { readCloudFlags, type CloudFlags } from './session.js';
import type { Invocation } from '../command.js';
import type { FileFlag } from '../flags.js';
import { formatFeatures } from '../../output/cloud/features.js';
import { formatPreflight, preflightFields } from '../../output/cloud/preflight.js';
import { paragraphs } from '../../output/text.js';

type CheckFlags = FileFlag & CloudFlags;

export async function cloudCheck(invocation: Invocation<CheckFlags>): Promise<number> {
  const { flags, io, output } = invocation;
  const { signal } = io;
  const { plugin, settings } = await readCloudFlags(invocation);
  const request = flags.file === undefined ? undefined : await readRequest(invocation, plugin.name);
  output.progress(`Logging in to ${plugin.name}`);
  const provider = await plugin.connect(settings);
  const [features, results] = await Promise.all([
    provider.check({ signal }),
    request ? runPreflight(provider, request, signal) : [],
  ]).finally(() => provider.close());
  output.show({ cloud: plugin.name, features, ...(request && preflightFields(results)) }, () =>
    paragraphs([formatFeatures(features), request ? formatPreflight(results) : []]),
  );

  const failed = namesOf([...features, ...results], 'failed');
  if (failed) {
    const message = `The configuration needs these, and they do not work: ${failed}.`;
    throw new NetloomError('cloud-check-failed', message);
  }
  const unchecked = namesOf(results, 'unchecked');
  if (!unchecked) return 0;
  throw new NetloomError(
    'cloud-check-incomplete',
    `Nothing failed, but these went unchecked: ${unchecked}.`,
    {
      hint: 'Each of their rows says what could not be read.',
    },
  );
}

function namesOf(rows: readonly { name: string; state: string }[], state: string): string {
  return rows.flatMap((row) => (row.state === state ? row.name : [])).join(', ');
}

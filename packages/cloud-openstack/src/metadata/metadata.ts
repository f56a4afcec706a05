import { tmpdir } from 'node:os';
import { messageOf, NetloomError, type CloudCall } from '@netloom/core/cloud';
import type { MetadataSource, Sections } from '../config/index.js';
import { readConfigDrive, runCommand } from './config-drive.js';
import { parseDocument, type MetadataDocument } from './document.js';
import { readService } from './service.js';
import type { LocalInstance, Metadata, MetadataPlaces } from './types.js';

const HINTS: Readonly<Record<MetadataSource, string>> = {
  configDrive:
    "To mount the config drive, a container must be privileged and have the host's /dev.",
  metadataService: 'To reach the metadata service, a pod may need hostNetwork.',
};

const unavailable = (message: string, hint: string): NetloomError =>
  new NetloomError('metadata-unavailable', message, { hint });

/** Touches nothing until a method is called, so a program that never asks can run anywhere. */
export function createMetadata(
  { metadata: { searchOrder }, timeouts }: Pick<Sections, 'metadata' | 'timeouts'>,
  given: Partial<MetadataPlaces> = {},
): Metadata {
  const places: MetadataPlaces = {
    serviceUrl: given.serviceUrl ?? 'http://169.254.169.254',
    driveLink: given.driveLink ?? '/dev/disk/by-label/config-2',
    mountParent: given.mountParent ?? tmpdir(),
    run: given.run ?? runCommand,
  };
  let known: LocalInstance | undefined;

  return {
    async instance(call = {}) {
      return (known ??= (await search(searchOrder, places, timeouts.requestMs, call)).instance);
    },
    async devices(call = {}) {
      // The drive is written at boot. An address on it may since have gone to another disk.
      if (!searchOrder.includes('metadataService')) {
        const hint = 'Add metadataService to search-order under [Metadata].';
        throw unavailable('Only the metadata service has current devices.', hint);
      }
      return (await search(['metadataService'], places, timeouts.requestMs, call)).devices;
    },
  };
}

async function search(
  sources: readonly MetadataSource[],
  places: MetadataPlaces,
  timeoutMs: number,
  { signal }: CloudCall,
): Promise<MetadataDocument> {
  const failures: string[] = [];
  for (const source of sources) {
    signal?.throwIfAborted();
    const deadline = AbortSignal.timeout(timeoutMs);
    const either = signal ? AbortSignal.any([signal, deadline]) : deadline;
    try {
      return parseDocument(
        await (source === 'configDrive'
          ? readConfigDrive(places, either)
          : readService(places.serviceUrl, either)),
      );
    } catch (error) {
      signal?.throwIfAborted();
      const reason = deadline.aborted ? `no answer in ${timeoutMs / 1000} s` : messageOf(error);
      failures.push(`${source}: ${reason}`);
    }
  }
  const hint = sources.map((source) => HINTS[source]).join(' ');
  throw unavailable(`This server's metadata cannot be read. ${failures.join('; ')}.`, hint);
}

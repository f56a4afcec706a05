import { readContainer, readFlags } from '@netloom/core/plugin';
import type { ImportedSettings, RunningNetwork } from '@netloom/core/plugin';
import { DAEMON, WORKLOAD } from './objects/names.js';

export function importSettings({ objects }: RunningNetwork): ImportedSettings {
  const daemon = readContainer(objects, WORKLOAD, DAEMON);
  const flags = readFlags(daemon?.commandLine ?? []);
  return {
    options: {
      version: daemon?.imageTag,
      overlayType: flags.get('overlay-type')?.at(-1) ?? 'subnet',
      useNFTablesForNetpol: flags.get('use-nftables-for-netpol')?.at(-1) ?? false,
    },
  };
}

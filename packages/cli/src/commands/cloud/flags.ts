import { isIP } from 'node:net';
import { InvalidArgumentError, type Option } from 'commander';
import { filled, flag, outputFlag, repeated, single } from '../flags.js';

export const cloudFlags = (): Option[] => [
  flag(
    '--cloud-config <file>',
    "the cloud's configuration (repeatable; later files win)",
    repeated,
  ),
  flag('--cloud-provider <name>', 'the cloud', filled).default('openstack'),
  outputFlag(),
];

export function rangeList(text: string): string[] {
  const ranges = text.split(',').map((range) => range.trim());
  if (ranges.every((range) => isIP(/^(.+)\/\d{1,3}$/.exec(range)?.[1] ?? ''))) return ranges;
  throw new InvalidArgumentError(
    'Give a range such as 100.96.0.0/11, or two with a comma between.',
  );
}

export function uid(text: string, earlier?: string): string {
  const value = single(text, earlier).trim().toLowerCase();
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(value)) return value;
  throw new InvalidArgumentError('Give a whole UID, as `netloom cloud list` prints it.');
}

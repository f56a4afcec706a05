import { Command, InvalidArgumentError, Option, type OutputConfiguration } from 'commander';
import { VERSION } from './identity.js';
import { DRIVER_NAME } from './names.js';

export interface Flags {
  readonly endpoint: string;
  readonly cloudConfig?: readonly string[];
  readonly cluster?: string;
  readonly provideControllerService: boolean;
  readonly provideNodeService: boolean;
  readonly withTopology: boolean;
  readonly nodeId?: string;
  readonly nodeZone?: string;
  readonly v?: number;
}

/** On unless turned off, as Go spells it: `--flag=false`. */
function toggle(flag: string, help: string): Option {
  return new Option(`${flag} [BOOL]`, help).default(true).argParser((text) => {
    if (/^(1|t|true)$/i.test(text)) return true;
    if (/^(0|f|false)$/i.test(text)) return false;
    throw new InvalidArgumentError('Use true or false.');
  });
}

function word(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

function level(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Use a whole number.');
  return Number(text);
}

/** Throws commander's error once it has written help, the version or a complaint. */
export function parseFlags(args: readonly string[], output: OutputConfiguration): Flags {
  const command = new Command('netloom-csi-cinder')
    .description(`The CSI driver ${DRIVER_NAME}.`)
    .version(VERSION, '--version')
    .requiredOption('--endpoint <URL>', 'the socket to listen on, as unix:///PATH')
    .option(
      '--cloud-config <FILE>',
      'cloud.conf; repeatable, and later files win',
      (file, files: string[] = []) => [...files, file],
    )
    .option('--cluster <NAME>', 'noted in the metadata of new volumes and snapshots')
    .addOption(toggle('--provide-controller-service', 'create, attach and snapshot volumes'))
    .addOption(toggle('--provide-node-service', 'format and mount volumes on this server'))
    .addOption(toggle('--with-topology', 'report the zones of nodes and volumes'))
    .option('--node-id <UUID>', "this server's ID; the metadata is then not read", word)
    .option('--node-zone <ZONE>', "this server's availability zone", word)
    .option('-v, --v <LEVEL>', 'from 4, also log the calls that only read', level)
    .configureOutput(output)
    .exitOverride();
  const flags = command.parse(args, { from: 'user' }).opts<Flags>();
  if (!flags.provideControllerService && !flags.provideNodeService) {
    command.error('error: Both services are turned off. Provide at least one.');
  }
  if (flags.provideControllerService && !flags.cloudConfig) {
    command.error(
      'error: The controller service needs --cloud-config. On a node, give --provide-controller-service=false.',
    );
  }
  return flags;
}

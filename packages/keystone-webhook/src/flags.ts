import { parseDuration } from '@netloom/io/duration';
import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../package.json';
import type { Log } from './log.js';

export interface Terminal {
  readonly env: NodeJS.ProcessEnv;
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { write(text: string): unknown };
}

/** Durations are in milliseconds. */
export interface Flags {
  readonly listen: { readonly host: string | undefined; readonly port: number };
  readonly keystoneUrl: URL;
  readonly keystoneCaFile?: string;
  readonly keystoneTimeout: number;
  readonly tlsCertFile: string;
  readonly tlsPrivateKeyFile: string;
  readonly cacheTtl: number;
  readonly cacheSize: number;
  readonly qualifyNames?: boolean;
  readonly skipGroups?: boolean;
}

/** Upstream's authorisation and sync settings. To ignore one would change who may do what. */
const REFUSED = {
  'keystone-policy-file': 'KEYSTONE_POLICY_FILE',
  'policy-configmap-name': 'KEYSTONE_POLICY_CONFIGMAP_NAME',
  'sync-config-file': 'KEYSTONE_SYNC_CONFIG_FILE',
  'sync-configmap-name': 'KEYSTONE_SYNC_CONFIGMAP_NAME',
};
const IGNORED = ['--kubeconfig <file>', '-v, --v <level>'];

const MAX_DURATION_MS = 600_000;

export function parseFlags(args: readonly string[], io: Terminal, log: Log): Flags {
  const command = new Command('netloom-keystone-webhook')
    .description('Answers the TokenReviews of a Kubernetes API server from OpenStack Keystone.')
    .version(manifest.version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
    });
  const add = (flag: string, help: string, variable: string): Option => {
    const option = new Option(flag, `${help} (or ${variable})`);
    command.addOption(option);
    if (io.env[variable]) command.setOptionValue(option.attributeName(), io.env[variable]);
    return option;
  };
  add('--keystone-url <url>', "Keystone's address", 'OS_AUTH_URL').makeOptionMandatory();
  add('--keystone-ca-file <file>', 'the CAs to trust for Keystone', 'KEYSTONE_CA_FILE');
  add('--tls-cert-file <file>', 'the serving certificate', 'TLS_CERT_FILE').makeOptionMandatory();
  add('--tls-private-key-file <file>', 'its key', 'TLS_PRIVATE_KEY_FILE').makeOptionMandatory();

  const addParsed = (
    flag: string,
    help: string,
    parse: (text: string) => unknown,
    usual: string,
  ): Command =>
    command.addOption(new Option(flag, help).argParser(parse).default(parse(usual), usual));
  addParsed('--listen <host:port>', 'where to serve', address, '0.0.0.0:8443');
  addParsed('--keystone-timeout <duration>', 'the timeout of each call', timeout, '5s');
  addParsed('--cache-ttl <duration>', 'how long to cache an answer', duration, '30s');
  addParsed(
    '--cache-size <count>',
    'how many accepted tokens to cache, and how many refused ones',
    count,
    '10000',
  );
  command
    .option('--qualify-names', 'name users and groups DOMAIN_ID/NAME')
    .option('--skip-groups', "do not ask Keystone for a user's groups");

  const refused = Object.entries(REFUSED).map(([name, variable]) =>
    add(`--${name} <value>`, '', variable).hideHelp(),
  );
  const ignored = IGNORED.map((flag) => new Option(flag).hideHelp());
  ignored.forEach((option) => command.addOption(option));
  command.parse(args, { from: 'user' });

  const isSet = (option: Option): boolean =>
    Boolean(command.getOptionValue(option.attributeName()));
  const unsupported = refused.filter(isSet).map((option) => option.long + option.description);
  if (unsupported.length > 0) {
    throw new Error(
      `Not supported: ${unsupported.join(', ')}. This webhook only authenticates: grant access with RBAC, and unset this.`,
    );
  }
  for (const { long } of ignored.filter(isSet)) log('warning', `${long} has no effect.`);

  const flags = command.opts<Omit<Flags, 'keystoneUrl'> & { keystoneUrl: string }>();
  const keystoneUrl = identityUrl(flags.keystoneUrl);
  if (keystoneUrl.protocol === 'http:')
    log('warning', 'Tokens go to Keystone unencrypted: use an https URL.');
  return { ...flags, keystoneUrl };
}

/** The root of the v3 API, with a final slash. Errors leave out the text, which may hold a password. */
function identityUrl(text: string): URL {
  const url = URL.parse(text);
  const hasExtras = url?.username || url?.password || url?.search || url?.hash;
  if (!url || !/^https?:$/.test(url.protocol) || hasExtras) {
    throw new Error(
      '--keystone-url must be an http or https URL with no credentials, query or fragment, such as https://keystone.example:5000/v3.',
    );
  }
  const path = url.pathname.replace(/\/+$/, '');
  if (path.endsWith('/v2.0'))
    throw new Error('--keystone-url names Identity v2.0: end it with /v3.');
  url.pathname = path.endsWith('/v3') ? `${path}/` : `${path}/v3/`;
  return url;
}

function address(text: string): Flags['listen'] {
  const [, v6, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InvalidArgumentError('Give HOST:PORT, such as 127.0.0.1:8443, [::1]:8443 or :8443.');
  }
  return { host: v6 ?? (host || undefined), port: Number(port) };
}

function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms !== undefined && ms <= MAX_DURATION_MS) return ms;
  throw new InvalidArgumentError('Give a duration of 10m at most, such as 500ms, 30s or 2m.');
}

function timeout(text: string): number {
  const ms = duration(text);
  if (ms === 0) throw new InvalidArgumentError('Give a duration above 0.');
  return ms;
}

function count(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 999999.');
}

import type { Consent } from '@netloom/addons';
import { parseDuration } from '@netloom/io/duration';
import { InvalidArgumentError, Option } from 'commander';

export function flag<T>(
  usage: string,
  help: string,
  parse: (text: string, earlier: T) => T,
): Option {
  return new Option(usage, help).argParser(parse);
}

// Each group of flags stands beside the type of what it parses to.

export interface GlobalFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly plugin?: readonly string[];
}

export const globalFlags = (): Option[] => [
  flag('--kubeconfig <file>', 'the kubeconfig, in place of KUBECONFIG or ~/.kube/config', single),
  flag('--context <name>', 'the kubeconfig context to use', single),
  flag('--plugin <module>', 'load providers from a package or path (repeatable)', repeated),
];

export interface FileFlag {
  readonly file?: string;
}

export const fileFlag = (accepted = 'a cluster file or channel'): Option =>
  flag('-f, --file <file>', `${accepted}: a path, a URL, or - for stdin`, single);

export interface OnlyFlag {
  readonly only?: readonly string[];
}

export const onlyFlag = (): Option =>
  flag('--only <addon>', 'only this add-on (repeatable)', commaList);

export const outputFlag = (
  usual: 'text' | 'yaml' | 'json' = 'text',
  ...more: 'markdown'[]
): Option => {
  const formats = [...new Set([usual, 'json', ...more])];
  return new Option('-o, --output <format>', 'output format')
    .choices(formats)
    .default(usual)
    .argParser((value) => {
      // kubectl takes `-o=json` too.
      const format = value.replace(/^=/, '');
      if (formats.includes(format)) return format;
      throw new InvalidArgumentError(`Use ${formats.join(' or ')}.`);
    });
};

const CONSENTS: Record<Consent, string> = {
  downgrade: 'allow a version lower than the installed one',
  recreate: 'allow deleting and recreating an object whose immutable field changes',
  switch: 'allow replacing one networking provider with another',
  disruption: 'allow changes that could disrupt the network, such as a new pod range',
};

export type ConsentFlags = { readonly [C in Consent as `allow${Capitalize<C>}`]?: boolean } & {
  readonly allow?: readonly string[];
};

export const consentFlags = (...consents: Consent[]): Option[] =>
  consents.map((name) => new Option(`--allow-${name}`, CONSENTS[name]));

export const allowFlag = (): Option =>
  flag('--allow <code>', 'allow only the blocker with this code (repeatable)', nameList);

export function consentsOf(flags: ConsentFlags & VerifyFlags): {
  allow: Consent[];
  allowCodes: ConsentFlags['allow'];
} {
  const given: Record<Consent, boolean | undefined> = {
    downgrade: flags.allowDowngrade,
    recreate: flags.allowRecreate,
    switch: flags.allowSwitch,
    disruption: flags.allowDisruption,
  };
  const allow = (Object.keys(given) as Consent[]).filter((consent) => given[consent]);
  const allowCodes = flags.allow?.filter((code) => !(flags.drain && DRAIN_CODES.includes(code)));
  return { allow, allowCodes };
}

export interface FullFlag {
  readonly full?: boolean;
}

export const fullFlag = (): Option =>
  new Option('--full', 'show every object and field of the plan, in place of summaries');

export interface PlanFlags extends FullFlag, FileFlag, OnlyFlag, ConsentFlags {
  readonly prune?: boolean;
  readonly setupNodes?: boolean;
}

export const planFlags = (): Option[] => [
  fileFlag(),
  onlyFlag(),
  allowFlag(),
  ...consentFlags('downgrade', 'recreate', 'switch', 'disruption'),
  new Option('--prune', 'remove add-ons that are no longer in the file'),
];

export interface WriteFlags extends FullFlag {
  readonly yes?: boolean;
  readonly wait?: boolean;
  readonly atomic?: boolean;
  /** In milliseconds. */
  readonly timeout: number;
}

export const yesFlag = (): Option => new Option('-y, --yes', 'write without asking');

export const timeoutFlag = (help: string): Option =>
  flag('--timeout <duration>', help, duration).default(duration('5m'), '5m');

export const writeFlags = (): Option[] => [
  fullFlag(),
  yesFlag(),
  new Option('--wait', 'return only once the pods run the new template'),
  timeoutFlag('how long to wait for pods, or for another apply to finish'),
];

export interface ProbeImageFlag {
  readonly probeImage?: string;
}

export const probeImageFlag = (): Option =>
  flag('--probe-image <image>', 'the busybox image for the network test', single);

export interface VerifyFlags extends ProbeImageFlag {
  readonly verify?: boolean;
  /** The size of the first batch. */
  readonly canary?: number;
  readonly drain?: boolean;
}

export const canaryFlags = (): Option[] => [
  flag(
    '--canary <nodes>',
    'update this many nodes first, then larger batches, testing the network after each',
    nodeCount,
  ),
  new Option('--drain', 'cordon each node and evict its pods first; implies --canary 1'),
];

/** What a drain may lose. A plan knows nothing of these. */
const DRAIN_CODES = ['pod-without-controller', 'pod-local-data'];

export function isCanary({ canary, drain }: VerifyFlags): boolean {
  return canary !== undefined || drain === true;
}

export const verifyFlags = (): Option[] => [
  new Option('--verify', 'test the network before and after, and fail if the change breaks it'),
  ...canaryFlags(),
  probeImageFlag(),
];

export interface ExitCodeFlag {
  readonly detailedExitcode?: boolean;
}

export const exitCodeFlag = (): Option =>
  new Option('--detailed-exitcode', 'exit 2 if there is something to do');

export function duration(text: string): number {
  const milliseconds = parseDuration(text);
  if (!milliseconds) {
    throw new InvalidArgumentError(
      'Give a duration above zero with its unit, such as 90s or 1h30m.',
    );
  }
  return milliseconds;
}

export function revision(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a release number from `netloom history`.');
}

export function nodeCount(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number from 1 to 9999.');
}

export function port(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535.');
}

/** An unset shell variable must not fall back to a default, such as the current context. */
export function filled(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, filled(value)];
}

export function commaList(values: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...values.split(',').map(filled)];
}

/** For names that hold no space, so that `a, b` can be read as it was meant. */
export function nameList(names: string, earlier: readonly string[] = []): string[] {
  return commaList(names.trim().replace(/\s*,\s*/g, ','), earlier);
}

/** Letting the last one win would drop a file, or pick a cluster, without a word. */
export function single(value: string, earlier: string | undefined): string {
  if (earlier === undefined || earlier === value) return filled(value);
  throw new InvalidArgumentError('The option may be given only once.');
}

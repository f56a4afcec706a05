import { basename, dirname } from 'node:path/posix';
import { isRecord, NetloomError, valueAt, type Leftovers, type Diagnostic } from '@netloom/core';
import { parseJson } from '@netloom/io/json';
import { isCniConfig } from '../files/cni-configs.js';
import type { Disk, Machine } from '../machine/index.js';
import { CNI_CONFIGS, isMachinePath, type Command } from '../model/index.js';
import { iptablesRemovals } from './iptables.js';
import { matcher, type Removal } from './model.js';

interface Search extends Machine {
  readonly signal?: AbortSignal;
  readonly warnings: Diagnostic[];
}

interface Link {
  readonly name: string;
  readonly isPipe: boolean;
  readonly master: string;
}

/** A CNI's pods may use either back end, whichever the node's own `iptables` has. */
const IPTABLES = ['iptables', 'ip6tables'].map((tool) => ({
  tool,
  backEnds: [`${tool}-nft`, `${tool}-legacy`],
}));

/** Throws `provider-in-use` unless the machine shows that nothing needs them any more. */
export async function findRemovals(search: Search, declared: Leftovers): Promise<Removal[]> {
  const files = findFiles(search.disk, declared.files ?? []);
  const isOffline = search.manner === 'offline';
  const links = isOffline ? [] : await readLinks(search);
  // A root may be that of a running machine, whose processes it then shows.
  refuseIfInUse(search.disk, links, declared);
  if (isOffline) return files;
  const isLink = matcher(declared.links);
  return [
    ...(await findRules(search, declared)),
    ...(await findTables(search, declared)),
    ...(await findSets(search, declared)),
    ...(await findRoutes(search, declared)),
    ...links
      .filter(({ name }) => isLink(name))
      .map(({ name }): Removal => ({
        kind: 'link',
        subject: name,
        command: ['ip', 'link', 'delete', 'dev', name],
      })),
    ...files,
  ];
}

function refuseIfInUse(disk: Disk, links: readonly Link[], declared: Leftovers): void {
  const [isOwn, isOfPod] = [matcher(declared.links), matcher(declared.podLinks)];
  const ofPods = links.filter(
    ({ name, isPipe, master }) => isPipe && !isOwn(name) && (isOfPod(name) || isOwn(master)),
  );
  const daemon = processNames(disk).find(matcher(declared.daemons));
  if (ofPods.length === 0 && !daemon) return;
  const names = ofPods.slice(0, 5).map(({ name }) => name);
  const [why, hint] =
    ofPods.length > 0
      ? [
          `A pod still uses its network, through ${names.join(', ')}.`,
          'Drain the node, and restart the pods of DaemonSets.',
        ]
      : [`Its daemon ${daemon} still runs.`, 'Remove its add-on, and wait for the pods to end.'];
  throw new NetloomError('provider-in-use', `Nothing of the provider was removed. ${why}`, {
    hint,
  });
}

function processNames(disk: Disk): string[] {
  return disk
    .list('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        return disk.text(`/proc/${pid}/comm`)?.trim() ?? [];
      } catch {
        // It has just ended.
        return [];
      }
    });
}

async function readLinks(search: Search): Promise<Link[]> {
  const text = await search.read(['ip', '-json', '-details', 'link', 'show'], search.signal);
  const links = parseJson(text ?? '');
  if (!Array.isArray(links)) {
    throw new NetloomError('command-failed', "Cannot list this machine's network interfaces.", {
      hint: 'Install iproute2.',
    });
  }
  return links.filter(isRecord).map((link) => ({
    name: String(link.ifname),
    isPipe: ['veth', 'netkit'].includes(String(valueAt(link, 'linkinfo', 'info_kind'))),
    master: String(link.master ?? ''),
  }));
}

async function findRules(search: Search, declared: Leftovers): Promise<Removal[]> {
  if (!declared.chains && !declared.rules) return [];
  const removals: Removal[] = [];
  const look = async (tool: string): Promise<boolean> => {
    const saved = await search.read([`${tool}-save`], search.signal);
    removals.push(...iptablesRemovals(tool, saved ?? '', declared));
    return saved !== undefined;
  };
  for (const { tool, backEnds } of IPTABLES) {
    const found = [];
    for (const backEnd of backEnds) found.push(await look(backEnd));
    if (!found.includes(true) && !(await look(tool))) unchecked(search, tool, 'chains');
  }
  return removals;
}

async function findTables(search: Search, { tables }: Leftovers): Promise<Removal[]> {
  const isTable = matcher(tables);
  const lines = tables ? await linesOf(search, ['nft', 'list', 'tables'], 'tables') : [];
  return lines.flatMap((line) => {
    const [, family = '', name = ''] = line.split(' ');
    const command = ['nft', 'delete', 'table', family, name];
    // nft reads its arguments as a script.
    const isPlain = /^[\w-]+$/.test(name);
    return isPlain && isTable(name) ? { kind: 'table', subject: `${family} ${name}`, command } : [];
  });
}

async function findSets(search: Search, { ipsets }: Leftovers): Promise<Removal[]> {
  const names = ipsets ? await linesOf(search, ['ipset', 'list', '-n'], 'sets') : [];
  return names.filter(matcher(ipsets)).map((name) => ({
    kind: 'ipset',
    subject: name,
    // A set may be a member of another.
    first: ['ipset', 'flush', name],
    command: ['ipset', 'destroy', name],
  }));
}

async function findRoutes(search: Search, { routes = [] }: Leftovers): Promise<Removal[]> {
  const removals: Removal[] = [];
  for (const family of routes.length > 0 ? [4, 6] : []) {
    const lines = await linesOf(
      search,
      ['ip', `-${family}`, '-json', 'route'],
      `IPv${family} routes`,
    );
    const all = [parseJson(lines.join(''))].flat().filter(isRecord);
    for (const { type = 'unicast', dst, protocol, dev } of all) {
      const declared = routes.find(
        (route) => route.protocol === protocol && (route.device ?? dev) === dev,
      );
      if (!declared) continue;
      // Without the device, the kernel might delete another's route to the same place.
      const device = declared.device === undefined ? [] : ['dev', declared.device];
      const words = [type, dst, 'proto', protocol, ...device].map(String);
      const command = ['ip', `-${family}`, 'route', 'delete', ...words];
      removals.push({ kind: 'route', subject: words.join(' '), command });
    }
  }
  return removals;
}

/** A folder counts only if all that it holds does. */
function findFiles(disk: Disk, patterns: readonly string[]): Removal[] {
  const paths = patterns.filter(isMachinePath).flatMap((pattern) => {
    const folder = dirname(pattern);
    const names = disk.list(folder).filter(matcher([basename(pattern)]));
    return names.map((name) => `${folder}/${name}`);
  });
  const spared = leasesInUse(disk, paths);
  const going = new Set<string>();
  // In reverse, what a folder holds comes before the folder.
  for (const path of paths.toSorted().toReversed()) {
    if (spared.some((folder) => `${path}/`.startsWith(folder))) continue;
    const isFolder = disk.list(path).length > 0 && disk.inspect(path)?.type === 'directory';
    if (!isFolder || disk.list(path).every((name) => going.has(`${path}/${name}`))) going.add(path);
  }
  return [...going].map((subject) => ({ kind: 'file', subject }));
}

/** host-local files its leases under the network's name, which a CNI that stays may have too. */
function leasesInUse(disk: Disk, going: readonly string[]): string[] {
  return disk
    .list(CNI_CONFIGS)
    .map((name) => `${CNI_CONFIGS}/${name}`)
    .filter((path) => isCniConfig(path) && !going.includes(path))
    .map((path) => disk.text(path) ?? '')
    .filter((text) => text.includes('"host-local"'))
    .map((text) => `/var/lib/cni/networks/${valueAt(parseJson(text), 'name')}/`);
}

async function linesOf(search: Search, command: Command, what: string): Promise<string[]> {
  const text = await search.read(command, search.signal);
  if (text === undefined) unchecked(search, command[0] ?? '', what);
  return (text ?? '').split('\n');
}

function unchecked({ warnings }: Search, program: string, what: string): void {
  warnings.push({
    severity: 'warning',
    code: 'leftovers-unchecked',
    message: `${program} is missing or does not work here, so the provider's ${what} were not looked for.`,
    hint: 'A reboot removes them.',
  });
}

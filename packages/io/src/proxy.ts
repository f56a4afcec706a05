import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';

export type Env = Readonly<Record<string, string | undefined>>;

export interface ProxySetting {
  /** Where it was set, for errors. They must not quote the value, which may hold a password. */
  readonly source: string;
  /** Null if the value is no URL. */
  readonly url: URL | null;
}

const inBothCases = (name: string): string[] => [name, name.toLowerCase()];
const NO_PROXY = inBothCases('NO_PROXY');

/** The host as sockets take it: an IPv6 address has no brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port) || ({ 'https:': 443, 'http:': 80 }[url.protocol] ?? 1080);
}

export function isLoopback({ hostname }: URL): boolean {
  if (isIP(hostname) === 4) return hostname.startsWith('127.');
  return ['localhost', '[::1]'].includes(hostname);
}

export function proxySetting(source: string, text: string): ProxySetting {
  return { source, url: URL.parse(text.includes('://') ? text : `http://${text}`) };
}

export function proxyLogin({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return username ? { 'proxy-authorization': `Basic ${login}` } : {};
}

/** The proxy for an API, by Go's rules. Node's proxy libraries differ: they know no CIDR, for one. */
export function apiProxy(url: URL, env: Env): ProxySetting | undefined {
  return isLoopback(url) ? undefined : choose(url, env, inBothCases(variableFor(url)), NO_PROXY);
}

/** The proxy for a download. As npm does, it also reads npm's settings and ALL_PROXY, lower case first. */
export function downloadProxy(url: URL, env: Env): ProxySetting | undefined {
  const own = variableFor(url);
  const variables = [`NPM_CONFIG_${own}`, own, 'NPM_CONFIG_PROXY', 'ALL_PROXY'];
  const proxy = variables.flatMap((name) => inBothCases(name).reverse());
  return choose(url, env, proxy, [...inBothCases('NPM_CONFIG_NO_PROXY'), ...NO_PROXY]);
}

function variableFor(url: URL): string {
  return url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
}

/** Of each list of variables, the first that is set counts. */
function choose(url: URL, env: Env, proxy: string[], noProxy: string[]): ProxySetting | undefined {
  const read = (name: string): string => env[name] ?? '';
  const source = proxy.find(read);
  const rules = (noProxy.map(read).find(Boolean) ?? '').toLowerCase().split(/[\s,]+/);
  if (!source || rules.some((rule) => exempts(rule, url))) return undefined;
  return proxySetting(source.toUpperCase(), read(source));
}

function exempts(rule: string, url: URL): boolean {
  const host = hostOf(url);
  if (isIP(rule)) return inRange(host, rule);
  const [, name, port] = /^\[?(.+?)\]?(?::(\d+))?$/.exec(rule) ?? [];
  if (!name || (port && Number(port) !== portOf(url))) return false;
  if (/^[*.]/.test(name)) return host.endsWith(name.replace(/^\*/, ''));
  return isIP(host) ? inRange(host, name) : `.${host}`.endsWith(`.${name}`);
}

/** A range is a CIDR or a single address. */
function inRange(host: string, range: string): boolean {
  const [, network = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const [family, bits] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (!isIP(host) || isIP(network) !== isIP(host) || Number(prefix) > bits) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(prefix ?? bits), family);
  return list.check(host, family);
}

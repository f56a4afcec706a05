import { isAbsolute, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { NetloomError } from '@netloom/core';
import { isLoopback } from '@netloom/io/proxy';

export interface Location {
  readonly url: URL;
  /** What messages call it. Never holds credentials or a query. */
  readonly name: string;
}

const COPY_COMMANDS = new Map([
  ['s3:', 'aws s3 cp --recursive'],
  ['gs:', 'gcloud storage cp --recursive'],
]);

/** A path or URL from the command line. */
export function parseLocation(text: string): Location {
  const isUrl = /^([a-z][a-z\d+.-]+:\/\/|(file|https?):)/i.test(text);
  if (!isUrl) return { url: pathToFileURL(text), name: text || '""' };
  return locationOf(parseUrl(text, undefined, 'The location'));
}

/** Where a manifest reference or a redirect leads. */
export function resolveLocation(reference: string, from: Location): Location {
  const url = parseUrl(reference, from.url, `A location that ${from.name} refers to`);
  // Or else a remote file could have this machine's files and services read into a cluster.
  const reachesInward =
    url.protocol === 'file:'
      ? from.url.protocol !== 'file:'
      : url.protocol === 'http:' && from.url.protocol === 'https:';
  if (reachesInward) {
    throw new NetloomError(
      'source-refused',
      `${from.name} refers to ${urlName(url)}, but a downloaded file may refer only to HTTPS URLs.`,
      { hint: 'Use a relative path or an https: URL there, or work from a local copy.' },
    );
  }
  const location = locationOf(url);
  const isRelative = url.protocol === 'file:' && !isAbsolute(from.name) && !isAbsolute(reference);
  return isRelative ? { url, name: relative('.', location.name) || '.' } : location;
}

function parseUrl(text: string, base: URL | undefined, what: string): URL {
  if (URL.canParse(text, base?.href)) return new URL(text, base);
  // Text that does not parse cannot be cleared of credentials, so none of it is repeated.
  throw new NetloomError('invalid-location', `${what} is not a valid URL.`, {
    hint: 'Check its host and port, and percent-encode any user name and password.',
  });
}

function locationOf(url: URL): Location {
  const name = urlName(url);
  if (url.protocol === 'file:') return { url, name: localPath(url) };
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))) {
    return { url, name };
  }
  if (url.protocol === 'http:') {
    throw new NetloomError('source-refused', `${name} is plain HTTP, which others could alter.`, {
      hint: 'Use an https: URL or a local copy. Plain HTTP works only on loopback.',
    });
  }
  const copy = COPY_COMMANDS.get(url.protocol);
  throw new NetloomError('unsupported-location', `${name}: ${url.protocol} URLs are not read.`, {
    hint: copy
      ? `Copy its folder with "${copy}" and give the local path, or serve the folder over HTTPS.`
      : 'Give a path, or a file: or https: URL.',
  });
}

function localPath(url: URL): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw new NetloomError('invalid-location', `${urlName(url)} names no file on this machine.`, {
      hint: 'Write it like file:///path/to/file.yaml, with "%" as "%25".',
    });
  }
}

function urlName({ protocol, host, pathname }: URL): string {
  return pathname.startsWith('/') || host ? `${protocol}//${host}${pathname}` : `${protocol}…`;
}

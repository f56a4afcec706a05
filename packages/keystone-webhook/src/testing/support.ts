import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { passwordLogin, rawRequest, type TestCloud } from '@netloom/openstack-sim';
import { createCertificates } from '@netloom/test-support';

export { passwordLogin, rawRequest };

export async function logIn({ ids, caFile }: TestCloud, body: object = passwordLogin('lab')) {
  const reply = await rawRequest('POST', `${ids.auth_url}/auth/tokens`, { body, caFile });
  if (reply.status !== 201) throw new Error(`The login got ${reply.status}.`);
  return String(reply.headers['x-subject-token']);
}

/** A certificate for loopback (by default, under a new CA), and the flags that serve it on a free port. */
export async function servingFiles(given?: Awaited<ReturnType<typeof createCertificates>>) {
  const folder = mkdtempSync(join(tmpdir(), 'netloom-keystone-webhook-'));
  const { ca, server } = given ?? (await createCertificates());
  function write(name: string, content: string): string {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }
  const [cert, key] = [write('tls.crt', server.cert), write('tls.key', server.key)];
  return {
    folder,
    cert,
    key,
    caFile: write('ca.crt', ca),
    flags: ['--listen=127.0.0.1:0', `--tls-cert-file=${cert}`, `--tls-private-key-file=${key}`],
    write,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

export const servedUrl = (log: string) => /Serving (\S+)/.exec(log)?.[1];

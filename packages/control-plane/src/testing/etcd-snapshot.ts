// Undoes a test's writes in etcd itself. Through the API it would take a request for each object,
// and Namespaces and finalizers would wait for controllers that do not run here.
import { Agent } from 'node:http';
import { json } from 'node:stream/consumers';
import { send } from '@netloom/io/http';

interface Entry {
  key: string;
  value?: string;
  mod_revision: string;
}

/** The most that etcd takes in one transaction. */
const MAX_OPERATIONS = 128;

/** Reads what the API server has stored. `restore` puts back the keys that start with a prefix. */
export async function takeSnapshot(etcdUrl: string) {
  const agent = new Agent({ keepAlive: true });

  async function transact(success: object[]) {
    const body = JSON.stringify({ success });
    const response = await send(new URL('/v3/kv/txn', etcdUrl), { method: 'POST', body, agent });
    const reply = await json(response);
    if (response.statusCode !== 200) throw new Error(`etcd answered ${JSON.stringify(reply)}`);
    return reply as {
      header: { revision: string };
      responses: { response_range?: { kvs?: Entry[] } }[];
    };
  }

  async function read(prefixes: string[], keys_only: boolean) {
    const ranges = prefixes.map((prefix) => ({
      request_range: { key: btoa(prefix), range_end: btoa(`${prefix}\xff`), keys_only },
    }));
    const { responses } = await transact(ranges);
    const entries = responses.flatMap(({ response_range }) => response_range?.kvs ?? []);
    return new Map(entries.map((entry) => [atob(entry.key), entry]));
  }

  const saved = await read(['/registry/'], false);

  return {
    async restore(resources: readonly string[] = ['']) {
      const prefixes = resources.map((resource) => `/registry/${resource}`);
      const now = await read(prefixes, true);
      const added = [...now].filter(([name]) => !saved.has(name));
      for (let at = 0; at < added.length; at += MAX_OPERATIONS) {
        const batch = added.slice(at, at + MAX_OPERATIONS);
        await transact(batch.map(([, { key }]) => ({ request_delete_range: { key } })));
      }
      for (const [name, entry] of saved) {
        const isChanged = now.get(name)?.mod_revision !== entry.mod_revision;
        if (!isChanged || !prefixes.some((prefix) => name.startsWith(prefix))) continue;
        const { header } = await transact([
          { request_put: { key: entry.key, value: entry.value } },
        ]);
        entry.mod_revision = header.revision;
      }
    },
  };
}

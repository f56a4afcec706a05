import * as z from 'zod';
import { ApiError, NOVA, type Client, type ClientCall } from '../client/index.js';
import { canonical } from '../network/index.js';

const address = z.string().transform(canonical);
const serverSchema = z.object({
  id: z.string(),
  name: z.string(),
  status: z.string(),
  flavor: z.object({ id: z.string().optional(), original_name: z.string().optional() }).nullish(),
  metadata: z.object({ hostname: z.string().optional() }).nullish(),
  accessIPv4: address.nullish(),
  accessIPv6: address.nullish(),
  addresses: z.record(
    z.string(),
    z.array(z.object({ addr: address, 'OS-EXT-IPS:type': z.string().optional() })),
  ),
  'OS-EXT-AZ:availability_zone': z.string().nullish(),
});

export type Server = z.infer<typeof serverSchema>;

/** From here on a server carries its flavor's name, even if the flavor is deleted. */
const EMBEDDED_FLAVOR = '2.47';

const tooOld = new WeakSet<Client>();

/** An older Nova refuses the microversion or ignores it, so its version need not be asked first. */
async function withFlavorNames<T>(
  client: Client,
  ask: (microversion?: string) => Promise<T>,
): Promise<T> {
  if (tooOld.has(client)) return ask();
  return ask(EMBEDDED_FLAVOR).catch(async (error: unknown) => {
    // A gateway may reword the refusal, so the proof is that the same request works without it.
    if (!(error instanceof ApiError) || error.status !== 406) throw error;
    const answer = await ask();
    tooOld.add(client);
    return answer;
  });
}

/** Undefined only if Nova says of this very server that it cannot find it. */
export async function getServer(
  { client, signal }: ClientCall,
  id: string,
): Promise<Server | undefined> {
  const reply = await withFlavorNames(client, (microversion) =>
    client.service(NOVA).find({
      operation: 'server_get',
      path: ['servers', id],
      microversion,
      reply: z.object({ server: serverSchema.extend({ id: z.literal(id) }) }),
      signal,
    }),
  );
  return reply?.server;
}

/** In any state. Without a pattern, every server of the project. */
export async function* serverPages(
  { client, signal }: ClientCall,
  namePattern: string | undefined,
): AsyncGenerator<Server[]> {
  const { first, pages } = await withFlavorNames(client, async (microversion) => {
    const pages = client.service(NOVA).pages({
      operation: 'server_list',
      path: ['servers', 'detail'],
      query: namePattern === undefined ? {} : { name: namePattern },
      microversion,
      collection: 'servers',
      item: serverSchema,
      signal,
    });
    return { first: await pages.next(), pages };
  });
  if (!first.done) yield first.value;
  yield* pages;
}

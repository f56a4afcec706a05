// An attach that dies halfway can leave Cinder's reservation behind, and nothing ever ends it.
import { messageOf, type Volume } from '@netloom/core/cloud';
import * as z from 'zod';
import { isAbsent } from '../../client/index.js';
import { CLI, type Context } from '../context.js';
import { isDeclined, volumeError } from '../errors.js';
import { accepted } from '../replies.js';
import { novaHas } from './shared.js';

const microversion = '3.27';
const item = z.object({
  id: z.string(),
  status: z.string(),
  instance: z.string().nullish(),
  volume_id: z.string(),
});

/** Nova notes an attachment before it reserves the volume, so one that it lacks is not under way. */
async function staleOn(context: Context, volume: Volume): Promise<z.output<typeof item>[]> {
  const { cinder, signal } = context;
  if (volume.status !== 'reserved' || !(await context.supports(microversion))) return [];
  const records = await cinder
    .list({
      operation: 'attachment_list',
      path: context.pathTo('attachments'),
      query: { volume_id: volume.id },
      collection: 'attachments',
      item,
      microversion,
      signal,
    })
    .catch((error: unknown) => {
      if (!isDeclined(error)) throw error;
      return [];
    });
  const stale = [];
  for (const record of records) {
    const { status, instance, volume_id: id } = record;
    if (id !== volume.id || status !== 'reserved' || !instance) continue;
    if (!(await novaHas(context, id, instance))) stale.push(record);
  }
  return stale;
}

/** Removes this server's stale reservations. Gives what the operator must do about any that stay. */
async function clear(
  context: Context,
  volume: Volume,
  serverId: string,
): Promise<string | undefined> {
  const { cinder, signal, onWrite } = context;
  let problem: string | undefined;
  for (const { id, instance } of await staleOn(context, volume)) {
    const stays = `The volume ${volume.id} is reserved for server ${instance}, on which Nova does not have it. If that lasts, run \`${CLI} delete ${id}\`.`;
    // Another server may be one that is being built to boot from it.
    if (instance !== serverId.toLowerCase()) {
      problem = stays;
      continue;
    }
    const request = { operation: 'attachment_delete', path: context.pathTo('attachments', id) };
    try {
      await cinder.write({
        ...request,
        method: 'DELETE',
        reply: accepted,
        microversion,
        signal,
        onWrite,
      });
    } catch (error) {
      if (isAbsent(error)) continue;
      if (!isDeclined(error)) throw error;
      problem = `${stays} ${messageOf(error)}`;
    }
  }
  return problem;
}

/** Before an attach, which a reservation that stays would only keep waiting. */
export async function clearReservations(
  context: Context,
  volume: Volume,
  serverId: string,
): Promise<void> {
  const problem = await clear(context, volume, serverId);
  if (problem) throw volumeError('volume-busy', problem);
}

/** For a detach, which is done either way. */
export async function releaseReservations(
  context: Context,
  volume: Volume,
  serverId: string,
): Promise<void> {
  const problem = await clear(context, volume, serverId);
  if (problem) context.warn('volume-reserved', problem, 'Until then it cannot be attached.');
}

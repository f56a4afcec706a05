import { isNetloomError, type Volume } from '@netloom/core/cloud';
import { isRefusal, isUuid } from '../../client/index.js';
import {
  attachmentTo,
  novaHas,
  pathOf,
  refuseIfAwaited,
  settleAttachments,
  subjectOf,
  WHY,
} from './shared.js';
import { isBusy, waitWhile, type Context } from '../context.js';
import { classified, volumeError } from '../errors.js';
import { sendRecorded } from '../pending/index.js';
import { accepted } from '../replies.js';
import { releaseReservations } from './reservations.js';

export async function detach(context: Context, id: string, serverId: string): Promise<void> {
  if (!isUuid(serverId) || !isUuid(id)) return;
  const { volumes, nova, signal, onWrite } = context;
  const before = await agreedVolume(context, id, serverId);
  if (!before) return;
  await settleAttachments(context, before);
  refuseIfAwaited(context, before, 'attach', (other) => other === serverId.toLowerCase());
  if (!attachmentTo(before, serverId)) return releaseReservations(context, before, serverId);

  const subject = subjectOf('detach', serverId);
  const request = {
    operation: 'volume_detach',
    path: pathOf(serverId, id),
    reply: accepted,
    signal,
    onWrite,
  };
  let lost: unknown;
  try {
    const outcome = await sendRecorded(context, { subject, volume: before }, () =>
      nova.write({ ...request, method: 'DELETE', once: true }),
    );
    if ('lost' in outcome) lost = outcome.lost;
    else if (!outcome.answer) return;
  } catch (error) {
    // An earlier request may have done the work.
    const now = await volumes.get(id);
    if (now && attachmentTo(now, serverId) && now.status !== 'detaching') {
      // Only Nova's word on the attachment itself shows that the server is gone, or lacks it.
      if (!isRefusal(error, 404) || (await novaHas(context, id, serverId))) throw classified(error);
      return context.warn(
        'volume-attachment-stale',
        `Cinder lists the volume ${id} as attached to server ${serverId}, and Nova does not.`,
        'If that lasts, remove the record with `openstack volume attachment delete`.',
      );
    }
  }
  const after = await waitWhile(context, volumes, id, (volume) =>
    volume.multiattach && !lost ? attachmentTo(volume, serverId) !== undefined : isBusy(volume),
  );
  if (after && attachmentTo(after, serverId)) {
    const message = `Nova did not detach the volume ${id} from server ${serverId}. ${WHY}`;
    throw lost ?? volumeError('volume-failed', message);
  }
  if (after) await settleAttachments(context, after);
}

/** Only Nova knows of an attachment that is unfinished, or that Cinder was made to forget. */
async function agreedVolume(
  context: Context,
  id: string,
  serverId: string,
): Promise<Volume | undefined> {
  let isNovasAlone = false;
  return waitWhile(context, context.volumes, id, async (volume) => {
    const isListed = attachmentTo(volume, serverId) !== undefined;
    isNovasAlone = !isListed && (await novaHas(context, id, serverId));
    return isListed ? isBusy(volume) : isNovasAlone;
  }).catch((error: unknown) => {
    if (!isNovasAlone || !isNetloomError(error) || error.code !== 'volume-busy') throw error;
    const message = `Nova has the volume ${id} on server ${serverId}, and Cinder does not. ${error.message} ${WHY}`;
    throw volumeError('volume-busy', message);
  });
}

import type { VolumeAttachment } from '@netloom/core/cloud';
import { isUuid } from '../../client/index.js';
import {
  attachmentTo,
  pathOf,
  refuseIfAwaited,
  settleAttachments,
  subjectOf,
  WHY,
} from './shared.js';
import { inUse, isBusy, soundVolume, type Context } from '../context.js';
import { classified, leftOut, notFound, volumeError } from '../errors.js';
import { sendRecorded } from '../pending/index.js';
import { accepted } from '../replies.js';
import { clearReservations } from './reservations.js';

const MULTIATTACH = '2.60';

export async function attach(
  context: Context,
  id: string,
  serverId: string,
): Promise<VolumeAttachment> {
  const { nova, signal } = context;
  if (!isUuid(serverId)) throw notFound('server', serverId);
  const isHere = (other: string): boolean => other === serverId.toLowerCase();
  let looks = 0;
  const before = await soundVolume(context, id, async (volume) => {
    if (attachmentTo(volume, serverId)) return volume.status === 'detaching';
    if (looks++ === 0) await clearReservations(context, volume, serverId);
    return isBusy(volume);
  });
  await settleAttachments(context, before);
  // It would take the disk from under the pod.
  refuseIfAwaited(context, before, 'detach', isHere);
  const existing = attachmentTo(before, serverId);
  if (existing) return existing;
  if (before.status === 'in-use' && !before.multiattach) {
    throw inUse(before, `so it cannot be attached to server ${serverId}`);
  }
  // A lost attach to this server is sent again, since Nova refuses whichever comes second.
  if (!before.multiattach) refuseIfAwaited(context, before, 'attach', (other) => !isHere(other));
  const shared = before.multiattach && (await nova.supports(MULTIATTACH, { signal }));
  const about = { subject: subjectOf('attach', serverId), volume: before };
  const outcome = await sendRecorded(context, about, () =>
    nova.write({
      operation: 'volume_attach',
      method: 'POST',
      path: pathOf(serverId),
      body: { volumeAttachment: { volumeId: id } },
      microversion: shared ? MULTIATTACH : undefined,
      reply: accepted,
      signal,
      onWrite: context.onWrite,
    }),
  ).catch((error: unknown) => {
    throw classified(error);
  });
  if ('answer' in outcome && !outcome.answer) throw leftOut('attach a volume');
  const lost = 'lost' in outcome ? outcome.lost : undefined;
  // Nova reserves the volume before it answers, and frees it on failure. The status of a shared
  // volume may be another server's doing.
  const after = await soundVolume(
    context,
    id,
    (volume) =>
      !attachmentTo(volume, serverId) &&
      (isBusy(volume) || (shared && !lost && volume.status === 'in-use')),
  );
  await settleAttachments(context, after);
  const attachment = attachmentTo(after, serverId);
  if (attachment) return attachment;
  const message = `Nova did not attach the volume ${id} to server ${serverId}. ${WHY}`;
  throw lost ?? volumeError('volume-failed', message);
}

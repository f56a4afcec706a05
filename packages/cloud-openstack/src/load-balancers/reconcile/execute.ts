import { explained, ifAbsent } from '../../client/index.js';
import { portsOf } from '../../network/index.js';
import { executeOnFloatingIp } from '../floating-ip/execute.js';
import { withIntent } from '../lost-creates/intents.js';
import type { Created, Operation, ReconcileContext } from '../model/index.js';
import { executeOnGroup } from '../security-groups/execute.js';
import { createPort } from '../vip-port/execute.js';
import { describeOperation } from './wording.js';

/** Every write for a single Service goes through here, in a dry run too. */
export async function execute(base: ReconcileContext, operation: Operation): Promise<Created> {
  const context = explained(base, { what: describeOperation(operation) });
  const { backend } = context;
  const send = <T>(write: () => Promise<T>): Promise<T> => withIntent(context, operation, write);
  if ('on' in operation) {
    const sent = send(() => backend.execute(operation.on.id, operation, context));
    return { id: await (operation.kind.startsWith('delete-') ? sent.catch(ifAbsent) : sent) };
  }
  switch (operation.kind) {
    case 'create-balancer':
      return { id: await send(() => backend.execute(operation.makes, operation, context)) };
    case 'create-port':
      return send(() => createPort(context, operation));
    case 'delete-port':
      await portsOf(context.client).delete(operation.portId, context);
      return {};
    case 'create-floating-ip':
    case 'attach-floating-ip':
    case 'detach-floating-ip':
    case 'mark-floating-ip':
    case 'delete-floating-ip':
      return send(() => executeOnFloatingIp(context, operation));
    default:
      return send(() => executeOnGroup(context, operation));
  }
}

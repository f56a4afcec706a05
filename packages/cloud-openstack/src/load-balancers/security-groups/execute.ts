import { ifAbsent, isRefusal } from '../../client/index.js';
import { groupsOf, portGroupsOf, rulesOf, untilUncontested } from '../../network/index.js';
import type { Created, GroupMembership, GroupOperation, ReconcileContext } from '../model/index.js';

export async function executeOnGroup(
  context: ReconcileContext,
  operation: GroupOperation,
): Promise<Created> {
  const { client } = context;
  switch (operation.kind) {
    case 'create-group': {
      const { name, description } = operation;
      const standIn = { id: 'new-security-group', name, description, security_group_rules: [] };
      return { group: (await groupsOf(client).create({ name, description }, context)) ?? standIn };
    }
    case 'delete-group':
      await groupsOf(client).delete(operation.groupId, context);
      break;
    case 'create-rule': {
      const { rule, description, groupId } = operation;
      await rulesOf(client)
        .create({ ...rule, description, security_group_id: groupId }, context)
        .catch(ignoring(409, 'SecurityGroupRuleExists'));
      break;
    }
    case 'delete-rule':
      await rulesOf(client).delete(operation.ruleId, context);
      break;
    default:
      await changeGroups(context, operation.portId, [operation]);
  }
  return {};
}

/** Neutron takes only the whole list, which every Service and the port's owner may be changing too. */
export function changeGroups(
  context: ReconcileContext,
  portId: string,
  changes: readonly GroupMembership[],
): Promise<void> {
  const ports = portGroupsOf(context.client);
  async function change(): Promise<void> {
    const port = await ports.find(portId, context);
    // In a dry run, a new VIP's port does not exist.
    if (port ? port.port_security_enabled === false : !context.dryRun) return;
    const groups = changes.reduce(groupsAfter, port?.security_groups ?? []);
    await ports
      .update(portId, { security_groups: groups }, context, port?.revision_number)
      .catch(ifAbsent);
  }
  return context.locks(portId, context.signal, () => untilUncontested(context, change));
}

function groupsAfter(groups: string[], { kind, groupId }: GroupMembership): string[] {
  if (kind === 'join-only-group') return [groupId];
  const others = groups.filter((id) => id !== groupId);
  return kind === 'join-group' ? [...others, groupId] : others;
}

/** The status alone says too little: a full quota is a 409 too. */
const ignoring =
  (status: number, type: string) =>
  (error: unknown): void => {
    if (!isRefusal(error, status) || error.fault.type !== type) throw error;
  };

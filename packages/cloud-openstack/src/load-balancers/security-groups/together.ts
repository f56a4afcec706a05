// When the nodes change, every Service changes the same ports. Together they read and write each once.
import type { CloudWrite } from '@netloom/core/cloud';
import { mapConcurrently, type ClientCall } from '../../client/index.js';
import { groupsOf, portGroupsOf } from '../../network/index.js';
import type { GroupMembership, GroupOperation, ReconcileContext } from '../model/index.js';
import { describeOperation } from '../reconcile/wording.js';
import type { DesiredGroups } from './desired.js';
import { changeGroups } from './execute.js';
import { planGroups, type NamedGroup } from './plan.js';

interface Request {
  readonly context: ReconcileContext;
  readonly desired: DesiredGroups;
}

type Change = GroupMembership & { readonly context: ReconcileContext };

const isMembership = (operation: GroupOperation): operation is GroupMembership =>
  'portId' in operation;

/** Puts the right ports in each Service's own group. Resolves with those left out, since they need more than that. */
export async function changePortsTogether(
  call: ClientCall,
  requests: readonly Request[],
): Promise<ReconcileContext[]> {
  const [first] = requests;
  if (!first) return [];
  const groups = await readNamed(
    call,
    requests.flatMap(({ desired }) => desired.names),
  );
  const leftOut: ReconcileContext[] = [];
  const byPort = new Map<string, Change[]>();
  for (const { context, desired } of requests) {
    const named = groups.filter(({ name }) => desired.names.includes(name));
    const plan = planGroups(desired, { named, shared: [], markedRules: [] });
    if (!plan.every(isMembership)) leftOut.push(context);
    else
      for (const one of plan)
        byPort.set(one.portId, [...(byPort.get(one.portId) ?? []), { ...one, context }]);
  }
  await mapConcurrently([...byPort], ([portId, changes]) => {
    const onWrite = (write: CloudWrite): void =>
      changes.forEach((one) => one.context.onWrite?.({ ...write, what: describeOperation(one) }));
    return changeGroups({ ...first.context, signal: call.signal, onWrite }, portId, changes);
  });
  return leftOut;
}

async function readNamed(call: ClientCall, names: readonly string[]): Promise<NamedGroup[]> {
  const listed = await groupsOf(call.client).list({ name: names }, call);
  const groups = listed.filter(({ name }) => names.includes(name));
  if (groups.length === 0) return [];
  const ids = groups.map(({ id }) => id);
  const ports = await portGroupsOf(call.client).list({ security_groups: ids }, call);
  return groups.map((group) => ({
    ...group,
    ports: ports.filter(({ security_groups }) => security_groups.includes(group.id)),
  }));
}

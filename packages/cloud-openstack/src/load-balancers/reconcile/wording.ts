import type { Rule } from '../../network/index.js';
import type { Operation } from '../model/index.js';

export function describeRule({
  direction,
  protocol,
  port_range_min: port,
  remote_ip_prefix: range,
}: Rule): string {
  const peer = direction === 'ingress' ? 'from' : 'to';
  return [protocol ?? 'any protocol', port, peer, range ?? 'anywhere'].filter(Boolean).join(' ');
}

/** What an operation does, for the log and for `cloud describe`. */
export function describeOperation(operation: Operation): string {
  const on = 'on' in operation ? `load balancer ${operation.on.id}` : '';
  switch (operation.kind) {
    case 'create-balancer':
      return `create load balancer ${operation.balancer.name}`;
    case 'tag-balancer':
      return `set the tags of ${on}`;
    case 'enable-balancer':
      return `enable ${on}`;
    case 'delete-balancer':
      return `delete ${on}`;
    case 'create-listener':
    case 'update-listener': {
      const { protocol, port } = operation.listener;
      return `${operation.kind.slice(0, 6)} listener ${protocol} ${port} of ${on}`;
    }
    case 'delete-listener':
      return `delete listener ${operation.listenerId} of ${on}`;
    case 'create-pool':
      return `create a pool for listener ${operation.listenerId} of ${on}`;
    case 'update-pool':
    case 'delete-pool':
      return `${operation.kind.slice(0, 6)} pool ${operation.poolId} of ${on}`;
    case 'set-members': {
      const { members, poolId } = operation;
      const listed =
        members.length > 5
          ? `${members.length} nodes`
          : members.map(({ address }) => address).join(', ');
      return `set the members of pool ${poolId} to ${listed || 'none'}`;
    }
    case 'create-member':
      return `add member ${operation.member.address} to pool ${operation.poolId}`;
    case 'delete-member':
      return `delete member ${operation.memberId} of pool ${operation.poolId}`;
    case 'create-monitor':
      return `create a health monitor for pool ${operation.poolId}`;
    case 'update-monitor':
    case 'delete-monitor':
      return `${operation.kind.slice(0, 6)} health monitor ${operation.monitorId} of ${on}`;
    case 'create-port':
      return `create VIP port ${operation.name}`;
    case 'delete-port':
      return `delete VIP port ${operation.portId}`;
    case 'create-floating-ip':
      return `allocate ${operation.address ? `floating IP ${operation.address}` : 'a floating IP'}`;
    case 'attach-floating-ip':
      return `attach floating IP ${operation.ipId} to port ${operation.portId}`;
    case 'detach-floating-ip':
    case 'delete-floating-ip':
      return `${operation.kind.slice(0, 6)} floating IP ${operation.ipId}`;
    case 'mark-floating-ip':
      return `set the description of floating IP ${operation.ipId}`;
    case 'create-group':
      return `create security group ${operation.name}`;
    case 'delete-group':
      return `delete security group ${operation.groupId}`;
    case 'create-rule':
      return `allow ${describeRule(operation.rule)} in security group ${operation.groupId}`;
    case 'delete-rule':
      return `delete security group rule ${operation.ruleId}`;
    case 'leave-group':
      return `take port ${operation.portId} out of security group ${operation.groupId}`;
    default:
      return `put port ${operation.portId} into security group ${operation.groupId}`;
  }
}

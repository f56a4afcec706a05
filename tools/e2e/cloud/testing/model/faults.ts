// Turns a drawn fault into what happens to one of the controller's requests.
import { gatewayError } from '@netloom/openstack-sim';
import type { Fault } from './gateway.js';
import { checkRequest } from './invariants.js';
import { beginAnotherCreate, makeVipPort, takeAddress } from './others.js';
import type { DrawnFault } from './steps.js';
import type { Request, World } from './world.js';

// A 404 in the service's own form, which says nothing of the resource.
const NO_OCTAVIA_ROUTE = { faultcode: 'Client', faultstring: 'Not Found', debuginfo: null };
const NO_NEUTRON_ROUTE = {
  NeutronError: { type: 'HTTPNotFound', message: 'The resource could not be found.', detail: '' },
};

const isOctavia = ({ line }: Request) => line.includes('/lbaas/');

function refuseForQuota(world: World, { line, body }: Request, besideAnother: boolean): Fault {
  if (!line.endsWith('/loadbalancers')) {
    const NeutronError = { type: 'OverQuota', message: 'Quota exceeded.', detail: '' };
    return { reply: { status: 409, body: { NeutronError } } };
  }
  // Octavia makes the VIP's port before it counts the listeners, and keeps it if it refuses them.
  const { loadbalancer } = body as { loadbalancer: { listeners?: []; vip_port_id?: string } };
  const keepsPort = !!loadbalancer.listeners?.length && !loadbalancer.vip_port_id;
  const faultstring = `Quota has been met for resources: ${keepsPort ? 'Listener' : 'Load Balancer'}`;
  return {
    async run() {
      if (keepsPort) await makeVipPort(world);
      if (besideAnother) await beginAnotherCreate(world);
    },
    reply: { status: 403, body: { faultcode: 'Client', faultstring, debuginfo: null } },
  };
}

function effectOf(world: World, { mishap }: DrawnFault, request: Request): Fault {
  const { controller, late } = world;
  switch (mishap) {
    case 'late': {
      if (request.line.startsWith('GET')) return { reply: 'drop' };
      // The pass may have recorded its intent before the clocks last moved.
      const text = JSON.stringify(request.body ?? '');
      const pass = controller.passes.findLast(({ uid }) => text.includes(uid));
      for (const one of world.model.services) one.hasLateWrite ||= text.includes(one.uid);
      const sent = { ...request, uid: pass?.uid, sentAt: pass?.startedAt ?? Date.now() };
      return { late: (arrive) => late.push({ ...sent, arrive }) };
    }
    case 'lost answer':
      return { when: 'after', reply: 'drop' };
    case '404':
    case '404 after':
      return { when: mishap === '404' ? 'before' : 'after', reply: gatewayError(404) };
    case 'unknown route':
      return {
        reply: { status: 404, body: isOctavia(request) ? NO_OCTAVIA_ROUTE : NO_NEUTRON_ROUTE },
      };
    case '502':
    case '502 after':
      return { when: mishap === '502' ? 'before' : 'after', reply: gatewayError(502) };
    case 'truncated':
      return { truncate: 'end' };
    case 'reset midway':
      return { truncate: 'reset' };
    case 'kill':
    case 'kill after':
      return { when: mishap === 'kill' ? 'before' : 'after', run: controller.kill, reply: 'drop' };
    case 'quota':
    case 'quota beside another create':
      return refuseForQuota(world, request, mishap !== 'quota');
    case 'user takes address':
      return { run: () => takeAddress(world) };
  }
}

function stalls({ toStall, controller, note }: World, { at, line }: Request): boolean {
  // The sweep asks for a Service's addresses too, and is no part of its pass.
  if (line.includes('?description=')) return false;
  const uid = [...toStall].find((uid) => at === 'cloud' && line.includes(uid));
  const pass = uid && controller.passes.findLast((pass) => pass.uid === uid);
  if (!pass || pass.kind !== 'ensure' || pass.outcome) return false;
  note(`  ${line} gets no answer`);
  return toStall.delete(uid);
}

/** Watches the controller's requests. A fault stays armed until a request matches it, the newest first. */
export function interceptRequests(world: World) {
  const armed = new Set<{ fault: DrawnFault; skip: number }>();
  world.hooks.onRequest = (request) => {
    checkRequest(world, request);
    if (stalls(world, request)) return { reply: 'hang' };
    const due = [...armed]
      .filter(({ fault }) => fault.at === request.at && request.line.match(`^${fault.request.on}`))
      .filter((entry) => entry.skip-- <= 0)
      .at(-1);
    if (due) armed.delete(due);
    if (due || (request.at === 'cloud' && !request.line.startsWith('GET'))) {
      world.note(`  ${request.line.slice(0, 160)}${due ? ` meets "${due.fault.mishap}"` : ''}`);
    }
    return due && effectOf(world, due.fault, request);
  };
  return {
    arm: (fault: DrawnFault) => armed.add({ fault, skip: fault.request.skip ?? 0 }),
    stop: () => armed.clear(),
  };
}

export async function deliverLateWrites(world: World) {
  for (const write of [...world.late]) {
    world.note(`Arrives late: ${write.line}`);
    await write.arrive();
    world.late.splice(world.late.indexOf(write), 1);
    // A pass that began earlier knows nothing of it.
    for (const service of world.model.services)
      service.trustedFrom = world.controller.passes.length;
  }
}

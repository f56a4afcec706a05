import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll, expect, it, vi } from 'vitest';
import { SERVICE } from '../testing/life.js';
import { INTERNAL, noting, start } from '../testing/services.js';
import { execute } from './execute.js';

vi.mock('./execute.js', { spy: true });
afterAll(() => vi.doUnmock('./execute.js'));

it('makes every write of a create, an update and a removal', async () => {
  const real = await vi.importActual<typeof import('./execute.js')>('./execute.js');
  const executing = new AsyncLocalStorage<string>();
  vi.mocked(execute).mockImplementation((context, operation) =>
    executing.run(operation.kind, () => real.execute(context, operation)),
  );
  const conf = { 'manage-security-groups': 'true' };
  const { nodes, provider, ensure } = await start(conf);
  const causes = new Set<string | undefined>();
  const dryRun = () => void causes.add(executing.getStore());
  const dry = (await provider({ LoadBalancer: conf }, { dryRun })).loadBalancers!;

  await dry.ensure(SERVICE, nodes);
  const made = await ensure();
  const ports = [{ protocol: 'TCP', port: 80, nodePort: 30_999 }] as const;
  await dry.ensure({ ...noting({ ...INTERNAL, 'keep-floatingip': 'true' }, made), ports }, nodes);
  await dry.remove(made);

  expect([...causes].sort()).toEqual([
    'create-balancer',
    'create-floating-ip',
    'create-group',
    'create-port',
    'create-rule',
    'delete-balancer',
    'delete-floating-ip',
    'delete-group',
    'delete-rule',
    'detach-floating-ip',
    'join-group',
    'leave-group',
    'set-members',
    'tag-balancer',
  ]);
});

import type { AddonPlan, Plan } from '@netloom/addons';
import { expect, it } from 'vitest';
import { formatPlan } from './plan.js';
import { paint } from '../text.js';

const ref = (kind: string, name: string) => ({ apiVersion: 'v1', kind, namespace: 'ns', name });

const idle: AddonPlan = {
  name: 'dns',
  action: 'none',
  from: '1.0.0',
  to: '1.0.0',
  reason: 'nothing differs',
  bumps: [],
  changes: [],
  unchanged: 3,
  restarts: [],
  newPorts: [],
  notes: [],
};

function printed(plan: Partial<Plan>) {
  const empty = { changed: false, addons: [], defaults: [], warnings: [], blockers: [] };
  const whole = { source: 'cluster:a', kubernetesVersion: '1.34.0', ...empty, ...plan };
  return paint(formatPlan(whole, { server: 'https://api.test', context: 'prod' }));
}

it('shows every part of a plan', () => {
  const upgrade: AddonPlan = {
    name: 'net',
    action: 'upgrade',
    from: '1.0.0',
    to: '1.1.0',
    reason: 'the version is higher',
    bumps: [{ revision: 2, note: 'Add a probe' }],
    changes: [
      { object: ref('DaemonSet', 'a'), action: 'update', fields: [{ path: 'spec.x', after: 1 }] },
      { object: ref('Role', 'b'), action: 'delete', reason: 'no longer wanted', fields: [] },
      { object: { apiVersion: 'v1', kind: 'Namespace', name: 'ns' }, action: 'keep', fields: [] },
    ],
    unchanged: 1,
    restarts: [
      { workload: ref('DaemonSet', 'a'), reason: 'its template changes', pending: false },
      { workload: ref('DaemonSet', 'c'), reason: 'its ConfigMap changes', pending: true },
    ],
    newPorts: [
      { protocol: 'tcp', port: 179, purpose: 'BGP' },
      { protocol: 4, purpose: 'IP-in-IP' },
    ],
    notes: ['Nodes are marked for a rolling update.'],
  };
  expect(
    printed({
      changed: true,
      addons: [idle, upgrade],
      defaults: [{ field: 'podCIDR', value: '10.0.0.0/8', origin: 'the usual range' }],
      blockers: [
        { code: 'a', addon: 'net', message: 'The pod range changes.', consent: 'disruption' },
        { code: 'b', message: 'A Secret is missing.' },
      ],
    }),
  ).toBe(`Server:  https://api.test (context prod), Kubernetes 1.34.0
Source:  cluster:a
Default: podCIDR is 10.0.0.0/8 (the usual range)

Blocked: net: The pod range changes.
  To go ahead anyway, pass --allow a (or --allow-disruption, for all of its kind)
Blocked: A Secret is missing.
  No flag overrides this blocker (b). Fix its cause.

net: upgrade 1.0.0 -> 1.1.0
  Why: the version is higher
  Revision 2: Add a probe
  Restarts: the pods of DaemonSet ns/a: its template changes
  Pending: the pods of DaemonSet ns/c change only when deleted (OnDelete): its ConfigMap changes
  - delete Role ns/b: no longer wanted
  ~ update DaemonSet ns/a
      + spec.x: 1
  = keep Namespace ns
  = 1 object unchanged
  Open between nodes: TCP 179, for BGP
  Open between nodes: IP protocol 4, for IP-in-IP
  Note: Nodes are marked for a rolling update.

dns: up to date 1.0.0

Plan: 1 add-on to upgrade; 1 object to update, 1 to delete; 1 workload to restart; 1 workload left pending; 2 blockers.
`);
});

it('says that there is nothing to do only if nothing changes and nothing blocks', () => {
  expect(printed({ addons: [idle] })).toMatch(/\nNothing to do\.\n$/);
  expect(printed({ addons: [idle], changed: true })).toMatch(/\nPlan: records to update\.\n$/);
  expect(printed({ blockers: [{ code: 'a', message: 'No.' }] })).toMatch(/\nPlan: 1 blocker\.\n$/);
});

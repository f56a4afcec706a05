import { isDeepStrictEqual } from 'node:util';
import { guardSettings, readContainer } from '@netloom/core/plugin';
import type {
  EnvSource,
  GuardContext,
  GuardedSetting,
  GuardFinding,
  KubeObject,
} from '@netloom/core/plugin';
import { readRouter, type Router } from './inspect.js';
import { PASSWORD_KEY, ROUTER, WORKLOAD } from './objects/names.js';

const SPLIT = 'Until every pod has restarted, updated nodes and the rest cannot reach each other.';

/** At least one of the two. The text is for comparing, and must never reach a message. */
interface Password {
  readonly source?: EnvSource;
  readonly text?: string;
}

interface DataPlane extends Router {
  readonly runsPolicyController: boolean;
  readonly password: Password | 'none';
}

/** Whether a switch of Weave's own is given, and not as `--switch=false`. */
const isGiven = (value = 'false'): boolean => !/^(false|f|0)$/i.test(value);

const SETTINGS: readonly GuardedSetting<DataPlane>[] = [
  {
    code: 'weave-fastdp-changed',
    subject: 'The fast datapath',
    read: ({ flag }) => {
      if (isGiven(flag('no-fastdp'))) return false;
      return isGiven(flag('no-bridged-fastdp')) ? 'on, with no bridge' : true;
    },
    consequence:
      'Weave does not start on a node whose bridge is of the other type, until that node reboots.',
  },
  {
    code: 'weave-port-changed',
    subject: "Weave's port",
    read: ({ flag }) => flag('port'),
    consequence: SPLIT,
  },
  {
    code: 'weave-vpc-routing-changed',
    subject: 'Routing by the AWS VPC',
    read: ({ flag }) => isGiven(flag('awsvpc')),
    consequence: SPLIT,
  },
  {
    code: 'weave-trusted-subnets-changed',
    subject: 'The list of subnets that go unencrypted',
    read: ({ flag, password }) =>
      password === 'none'
        ? undefined
        : (flag('trusted-subnets') || 'none').split(',').sort().join(', '),
    consequence: 'That changes which traffic is sent in the clear.',
  },
  {
    code: 'weave-subnet-changed',
    subject: 'The subnet for new pods',
    read: ({ flag }) => flag('ipalloc-default-subnet') || 'the whole range',
    consequence: 'Pods in different subnets cannot reach each other.',
  },
  {
    code: 'weave-masquerade-changed',
    subject: "Keeping a client's address (noMasqLocal)",
    read: keepsClientAddress,
    consequence: 'Pods see other source addresses, so network policy may match differently.',
  },
  {
    code: 'weave-policy-changed',
    subject: 'Network policy',
    read: ({ flag, runsPolicyController }) => runsPolicyController && isGiven(flag('expect-npc')),
    consequence: 'That changes which traffic is allowed.',
  },
  {
    code: 'weave-iptables-backend-changed',
    subject: 'The iptables backend',
    read: ({ env: { IPTABLES_BACKEND: backend = '' } }) =>
      typeof backend === 'string' ? backend || 'auto' : undefined,
    consequence: 'Rules in the old backend stay, and may drop traffic.',
  },
];

function keepsClientAddress({ env, flag, version = '' }: Router): boolean | undefined {
  // The default was off before 2.7, and an upgrade is not to be blocked for that.
  if (!env.NO_MASQ_LOCAL && /^v?2\.[0-6]\./.test(version)) return undefined;
  return isGiven(flag('no-masq-local'));
}

export function guards(
  live: readonly KubeObject[],
  next: readonly KubeObject[],
  context?: GuardContext,
): GuardFinding[] {
  const [before, after] = [live, next].map(dataPlaneOf);
  if (!before || !after) return [];
  return [
    ...(guardEditedPassword(next, after.password, context) ??
      guardPassword(before.password, after.password)),
    ...guardSettings(SETTINGS, [{ before, after }]),
  ];
}

function dataPlaneOf(objects: readonly KubeObject[]): DataPlane | undefined {
  const router = readRouter(objects);
  return (
    router && {
      ...router,
      runsPolicyController: readContainer(objects, WORKLOAD, 'weave-npc') !== undefined,
      password: passwordOf(router, objects),
    }
  );
}

/** Undefined unless the Secret was edited in place. Both sides then show the new password. */
function guardEditedPassword(
  next: readonly KubeObject[],
  password: Password | 'none',
  context: GuardContext | undefined,
): GuardFinding[] | undefined {
  const stated = readContainer(next, WORKLOAD, ROUTER)?.env.WEAVE_PASSWORD;
  const secret = typeof stated === 'object' ? stated.secretKeyRef?.name : undefined;
  if (!context?.changedConfigs?.some(({ kind, name }) => kind === 'Secret' && name === secret))
    return undefined;
  if (password === 'none') {
    const message = `The password in the Secret ${secret} is now empty, which turns off Weave's encryption. ${SPLIT} To keep it, put the password back.`;
    return [{ severity: 'block', code: 'weave-password-removed', message }];
  }
  const message = `The password in the Secret ${secret} changed, and peers with different passwords do not connect. ${SPLIT} Pods restart one node at a time, so on a large cluster that takes long: delete them all at once to shorten it. To cancel the change, put the old password back before you apply.`;
  return [{ severity: 'warn', code: 'weave-password-changed', message }];
}

function guardPassword(before: Password | 'none', after: Password | 'none'): GuardFinding[] {
  if (before === 'none') {
    if (after === 'none') return [];
    const message = `This turns on Weave's encryption. ${SPLIT}`;
    return [{ severity: 'warn', code: 'weave-password-added', message }];
  }
  if (after === 'none') {
    const message = `This turns off Weave's encryption. ${SPLIT} ${howToKeep(before)}`;
    return [{ severity: 'block', code: 'weave-password-removed', message }];
  }
  if (isSame(before, after)) return [];
  const message = `Weave's password may change, and peers with different passwords do not connect. ${SPLIT}`;
  return [{ severity: 'warn', code: 'weave-password-changed', message }];
}

function passwordOf({ env, flag }: Router, objects: readonly KubeObject[]): Password | 'none' {
  // As in Weave, the flag wins over the variable, and an empty password is none.
  const text = flag('password');
  if (text) return { text };
  const stated = readContainer(objects, WORKLOAD, ROUTER)?.env.WEAVE_PASSWORD;
  const source = typeof stated === 'object' ? stated : undefined;
  // A Secret that is not among the objects may be one that this account cannot read.
  if (typeof env.WEAVE_PASSWORD !== 'string') return source ? { source } : 'none';
  return env.WEAVE_PASSWORD ? { source, text: env.WEAVE_PASSWORD } : 'none';
}

function isSame(a: Password, b: Password): boolean {
  if (a.text !== undefined && b.text !== undefined) return a.text === b.text;
  return isDeepStrictEqual(a.source, b.source);
}

function howToKeep({ source }: Password): string {
  return source?.secretKeyRef?.key === PASSWORD_KEY
    ? `To keep it, set passwordSecret: ${source.secretKeyRef.name}.`
    : `To keep it, put the password in a Secret under the key ${PASSWORD_KEY}, and set passwordSecret.`;
}

// Files that work with cloud-provider-openstack 1.30 to 1.36.
import { expect, it } from 'vitest';
import { folderWith, load, WHOLE, type Outcome } from './testing/load.js';

const AUTH = 'auth_url: "https://a.example/v3", user_id: u, password: pw';
const USE = '[Global]\nuse-clouds=true\ncloud=a\n';

const said = ({ diagnostics }: Outcome): string[] =>
  diagnostics.map(({ severity, code, field }) => `${severity} ${code} ${field}`);
const withEntry = (entry: string, conf = USE): Promise<Outcome> =>
  load(conf, {}, [folderWith({ 'clouds.yaml': `clouds: {a: {${entry}}}` })]);

it.each([
  ['secret-name=old', {}, 'unsupported Global.secret-name'],
  [
    '[LoadBalancer]\nuse-octavia=',
    { loadBalancer: { useOctavia: undefined } },
    'ignored-value LoadBalancer.use-octavia',
  ],
  [
    '[LoadBalancer]\ncontainer-store=vault',
    { loadBalancer: { containerStore: 'external' } },
    'adjusted-value LoadBalancer.container-store',
  ],
  [
    '[LoadBalancer]\nmanage-security-groups\nnode-security-group=g',
    {},
    'upstream-ignores LoadBalancer.node-security-group',
  ],
  [
    '[BlockStorage]\nbs-version=3',
    { blockStorage: { bsVersion: 'auto' } },
    'ignored-value BlockStorage.bs-version',
  ],
  [
    '[BlockStorage]\ntrust-device-path=',
    { blockStorage: { trustDevicePath: false } },
    'ignored-value BlockStorage.trust-device-path',
  ],
])('reads %j, with a warning', async (lines, config, warning) => {
  const outcome = await load(WHOLE + lines);
  expect(said(outcome)).toEqual([`warning ${warning}`]);
  expect(outcome.config).toMatchObject(config);
});

it('says that it uses v3 in place of Keystone v2.0', async () => {
  expect(said(await load(WHOLE.replace('v3', 'v2.0/')))).toEqual([
    'warning adjusted-value Global.auth-url',
  ]);
});

it.each([
  ['OS_REGION_NAME', 'upstream-ignores'],
  ['OCCM_WAIT_LB_ACTIVE_STEPS', 'ignored-value'],
])('tells that %s counts for only one of the two', async (name, code) => {
  expect(said(await load(WHOLE, { [name]: '30' }))).toEqual([`warning ${code} ${name}`]);
});

it.each([
  ['user-domain-name=Corp', { name: 'Corp' }],
  ['', { id: 'd' }],
])('takes OS_DEFAULT_DOMAIN only if the files set no domain: %j', async (line, domain) => {
  const { login } = await load(WHOLE.replace('domain-name=Default', line), {
    OS_DEFAULT_DOMAIN: 'd',
  });
  expect(login).toMatchObject({ user: { domain }, scope: { project: { domain } } });
});

it('takes default_domain for each domain that is not set', async () => {
  const auth = 'auth_url: "https://a.example", username: u, password: p, project_name: t';
  expect(
    await withEntry(`auth: {${auth}, user_domain_name: ldap, default_domain: d}`),
  ).toMatchObject({
    login: { user: { domain: { name: 'ldap' } }, scope: { project: { domain: { id: 'd' } } } },
    told: [],
  });
});

it.each([
  [`auth: {${AUTH}, tenant_id: t}`, USE, 'upstream-ignores auth.tenant_id'],
  [`auth: {${AUTH}, project_id: p}, region-name: r`, USE, 'upstream-ignores region-name'],
  [
    `auth: {${AUTH}, project_name: p, domain_id: d}`,
    `${USE}tenant-id=t`,
    'overrides-clouds Global.tenant-id',
  ],
  [
    `auth: {${AUTH}, project_id: p}, region_name: r`,
    '[Global]\ncloud=a\nauth-url=https://a.example/v3',
    'upstream-ignores region_name',
  ],
  [
    `auth: {${AUTH}, application_credential_id: i, application_credential_secret: s}, auth_type: v3applicationcredential`,
    USE,
    'upstream-ignores auth_type',
  ],
  [
    `auth: {${AUTH}, project_id: p}`,
    `${USE}clouds-file=/absent/clouds.yaml`,
    'adjusted-value Global.clouds-file',
  ],
])('names the difference in clouds.yaml %#', async (entry, conf, warning) => {
  expect(said(await withEntry(entry, conf))).toEqual([`warning ${warning}`]);
});

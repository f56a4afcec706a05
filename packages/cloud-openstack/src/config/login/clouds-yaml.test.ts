import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { standardFolders } from './clouds-files.js';
import { folderWith, load, type Outcome } from '../testing/load.js';

const USE = '[Global]\nuse-clouds=true\n';
const entry = (name: string, password = 'pw'): string => `  ${name}:
    auth:
      auth_url: https://${name}.example/v3
      user_id: 0123
      project_id: 1e5
      password: ${password}
`;
const ONE = `clouds:\n${entry('a')}`;
const TWO = ONE + entry('b');

function withYaml(yaml: string, conf = USE, env: Record<string, string> = {}): Promise<Outcome> {
  return load(conf, env, [folderWith({ 'clouds.yaml': yaml })]);
}

it.each(['0123', 'no', '1.10', '2020-01-01'])('keeps %s as it is written', async (password) => {
  expect(await withYaml(`clouds:\n${entry('a', password)}`)).toMatchObject({
    login: { password, user: { id: '0123' }, scope: { project: { id: '1e5' } } },
    told: [],
  });
});

it('picks the entry by cloud, then OS_CLOUD', async () => {
  const url = async (conf: string): Promise<unknown> =>
    (await withYaml(TWO, conf, { OS_CLOUD: 'b' })).config?.authUrl;
  expect(await url('[Global]\ncloud=a')).toBe('https://a.example/v3');
  expect(await url(USE)).toBe('https://b.example/v3');
  expect(await url('')).toBe('https://b.example/v3');
  expect(await url('[Global]\nuse-clouds=false')).toBeUndefined();
});

it('lets cloud.conf win, and says that upstream would not', async () => {
  expect(await withYaml(ONE, '[Global]\ncloud=a\npassword=mine')).toMatchObject({
    login: { password: 'mine', user: { id: '0123' } },
    told: ['warning overrides-clouds 3:10'],
  });
});

it('puts secure.yaml over the entry, and its profile under it', async () => {
  const folder = folderWith({
    'mine.yaml': `${ONE}    profile: vendor\n    interface: admin\n    endpoint_type: internal\n`,
    'secure.yml': 'clouds: {a: {auth: {password: hidden}}}',
    'clouds-public.yaml': 'public-clouds: {vendor: {region_name: r, auth: {user_id: x}}}',
  });
  expect(await load(USE, { OS_CLIENT_CONFIG_FILE: join(folder, 'mine.yaml') })).toMatchObject({
    config: { region: 'r', interface: 'internal' },
    login: { password: 'hidden', user: { id: '0123' } },
    told: [],
  });
});

it('follows auth_type where an entry has two secrets', async () => {
  const rest = '      application_credential_id: i\n      application_credential_secret: s\n';
  const { login } = await withYaml(`${ONE}${rest}    auth_type: v3applicationcredential\n`);
  expect(login).toMatchObject({ method: 'application_credential', secret: 's' });
});

it('goes by the secret where auth_type is unknown', async () => {
  expect(await withYaml(`${ONE}    auth_type: v3multifactor\n`)).toMatchObject({
    login: { method: 'password', password: 'pw' },
    told: ['warning ignored-value 8:16'],
  });
});

it("keeps an identity provider's password from Keystone", async () => {
  const { told } = await withYaml(`${ONE}    auth_type: v3oidcpassword\n`);
  expect(told).toEqual(['warning unsupported 8:16', 'error missing-key']);
});

it('takes a standard file for a named one that is missing, if its entry is certain', async () => {
  const conf = `${USE}clouds-file=${join(folderWith({}), 'absent.yaml')}`;
  expect((await withYaml(ONE, conf)).told).toEqual(['warning adjusted-value 3:13']);
  expect((await withYaml(TWO, conf)).told).toContain('error unknown-cloud 1:1');
  expect((await load(conf)).told).toEqual(['error unreadable-file 3:13']);
});

it.each([
  [TWO, USE, 'error unknown-cloud 1:1'],
  [TWO, `${USE}cloud=c`, 'error unknown-cloud 3:7'],
  ['', USE, 'error unknown-cloud 1:1'],
  [`clouds:\n${entry('a', '{a}')}`, USE, 'error invalid-value 7:7'],
  [`clouds:\n${entry('a', '*a')}`, USE, 'error yaml-syntax 7:17'],
  [`${ONE}---\n${ONE}`, USE, 'warning ignored-value 9:1'],
  [`${ONE}      usrname: u\n`, USE, 'warning unknown-key 8:7'],
  [`${ONE}    project_name: p\n`, USE, 'warning unknown-key 8:5'],
  [`${ONE}    verify: false\n`, USE, 'warning ignored-value 8:13'],
  [`${ONE}    profile: absent\n`, USE, 'warning ignored-value 8:14'],
])('tells fault %#', async (yaml, conf, told) => {
  expect((await withYaml(yaml, conf)).told).toEqual([told]);
});

it('names the fence that a file was pasted with', async () => {
  const { diagnostics } = await withYaml(['```yaml', ONE, '```'].join('\n'));
  expect(diagnostics).toMatchObject([{ hint: expect.stringContaining('```') }]);
});

describe('regions', () => {
  const REGIONS = `clouds:
  a:
    auth: { user_id: u, password: pw, project_id: p }
    interface: admin
    regions:
      - name: one
        values: { auth: { auth_url: 'https://one.example/v3' }, interface: internal }
      - name: 02
        values: { auth: { auth_url: 'https://{region_name}.two.example/v3', project_id: q } }
`;
  const second = {
    config: { authUrl: 'https://02.two.example/v3', region: '02', interface: 'admin' },
    login: { password: 'pw', scope: { project: { id: 'q' } } },
    told: [],
  };

  it('give the first one, with its values over the entry', async () => {
    expect(await withYaml(REGIONS)).toMatchObject({
      config: { authUrl: 'https://one.example/v3', region: 'one', interface: 'internal' },
      login: { scope: { project: { id: 'p' } } },
      told: [],
    });
  });

  it('are chosen by region, then region_name, then OS_REGION_NAME', async () => {
    const named = (name: string): string => `${REGIONS}    region_name: ${name}\n`;
    expect(await withYaml(named('one'), `${USE}region=02`)).toMatchObject(second);
    expect(await withYaml(named('02'), USE, { OS_REGION_NAME: 'one' })).toMatchObject(second);
    expect(await withYaml(REGIONS, USE, { OS_REGION_NAME: '02' })).toMatchObject(second);
  });

  it.each([
    ['02', 'other', 'one', 'one', true],
    ['elsewhere', 'other', 'one', 'one', true],
    ['02', '02.two', '02', '02.two', false],
    ['02', 'one', '02', '02.two', true],
  ])(
    'with OS_REGION_NAME=%s beside the Keystone %s, are %s at %s',
    async (OS_REGION_NAME, theirs, region, ours, warns) => {
      const OS_AUTH_URL = `https://${theirs}.example/v3`;
      expect(await withYaml(REGIONS, USE, { OS_REGION_NAME, OS_AUTH_URL })).toMatchObject({
        config: { region, authUrl: `https://${ours}.example/v3` },
        told: warns ? [expect.stringContaining('ignored-value')] : [],
      });
    },
  );

  it.each([
    ['[x, y]', '', 'x', ['upstream-ignores']],
    ['[x, y]', 'region=y', 'y', []],
    ['[x, y]', 'region=z', 'z', ['unknown-region']],
    ['[{name: x, values: {interface: admin}}]', 'region=x', 'x', ['upstream-ignores']],
    ['[{name: x, interface: admin}]', 'region=x', 'x', ['ignored-value']],
    ['[{values: {}}]', '', undefined, ['ignored-value']],
    ['x', '', undefined, ['ignored-value']],
    ['', '', undefined, []],
  ])('of %j with %j give %s', async (list, line, region, codes) => {
    const { config, diagnostics } = await withYaml(`${ONE}    regions: ${list}\n`, USE + line);
    expect(config).toMatchObject({ region });
    expect(diagnostics.map(({ code }) => code)).toEqual(codes);
  });
});

it('reads no other file in place of a named one that it cannot look at', async () => {
  const folder = folderWith({ 'clouds.yaml': ONE });
  // Unlike a closed folder, a loop stops root too.
  symlinkSync('loop', join(folder, 'loop'));
  const { told } = await load(`${USE}clouds-file=${join(folder, 'loop/clouds.yaml')}`, {}, [
    folder,
  ]);
  expect(told).toEqual(['error unreadable-file 3:13']);
});

it('looks where the OpenStack SDK looks', () => {
  expect(standardFolders({ HOME: '/h' })).toEqual(['.', '/h/.config/openstack', '/etc/openstack']);
});

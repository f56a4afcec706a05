// The YAML in docs/rbac.md, and in each release's, bound to real ServiceAccounts. The last test needs
// the others to have run.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { valueAt, type KubeObject } from '@netloom/core';
import { connect } from '@netloom/kube';
import { describe, expect, it, onTestFinished } from 'vitest';
import { releases } from '../compatibility/testing/releases.js';
import { cli, ROOT } from '../testing/cli.js';
import { named, node, useNetloom, WEAVE, WEAVE_NET } from '../testing/cluster.js';
import { documentsOf } from '../testing/yaml.js';

const PLAN = 'netloom-plan';
const APPLY = 'netloom-apply';
const SECTIONS = ['Reading', 'Planning', 'Applying', 'Taking over from kOps'];

function objectsIn(page: string, heading: string) {
  const yaml = page.split(`\n## ${heading}\n`)[1]!.split('```yaml')[1]!.split('```')[0]!;
  return documentsOf<KubeObject>(yaml);
}

const pages = [
  { of: 'the manual', page: readFileSync(join(ROOT, 'docs/rbac.md'), 'utf8') },
  ...releases.map(({ commit, read }) => ({ of: commit, page: read('rbac.md') })),
];
const rolesIn = (page: string) => JSON.stringify(SECTIONS.map((one) => objectsIn(page, one)));
const distinct = pages.filter(
  ({ page }, at) => pages.findIndex((other) => rolesIn(other.page) === rolesIn(page)) === at,
);

describe.each(distinct)('the roles of $of', ({ page }) => {
  const { cluster, scratch, succeed, router, weaveFile, installAs } = useNetloom();
  const objectsUnder = (heading: string) => objectsIn(page, heading);
  const eventually = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: 30_000 });

  /** Returns once the authoriser, which learns of rules by a watch, has them all. */
  async function grant(...headings: string[]) {
    const discovery = await cluster.kube.discover();
    for (const object of headings.flatMap(objectsUnder)) {
      const { name, namespace } = object.metadata;
      const resource = discovery.find(object.apiVersion, object.kind)!;
      await cluster.kube.apply({ resource, name, namespace }, object);
    }
    for (const { namespace, group, resource, verb, name } of grantsUnder(headings)) {
      const spec = {
        user: `system:serviceaccount:kube-system:${APPLY}`,
        resourceAttributes: { namespace, group, resource, verb, name },
      };
      const review = () =>
        cluster.send('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
      await eventually(review).toMatchObject({ status: { allowed: true } });
    }
  }

  function grantsUnder(headings: string[]) {
    type Rule = Record<'apiGroups' | 'resources' | 'verbs', string[]> & {
      resourceNames?: string[];
    };
    return headings
      .flatMap(objectsUnder)
      .flatMap(({ metadata: { namespace }, rules = [] }) =>
        (rules as Rule[]).flatMap(({ apiGroups, resources, verbs, resourceNames: [name] = [] }) =>
          apiGroups.flatMap((group) =>
            resources.flatMap((resource) =>
              verbs.map((verb) => ({ namespace, group, resource, verb, name })),
            ),
          ),
        ),
      );
  }

  /** The requests that the accounts made, as "verb resource". */
  const used = new Set<string>();

  function usesOf({ method, url }: { method: string; url: string }): string[] {
    const path = /^\/(?:api|apis\/[^/]+)\/v1(?:\/namespaces\/[^/]+)?\/([^/?]+)(\/)?/.exec(url);
    if (!path) return [];
    const verbs = {
      GET: [path[2] ? 'get' : 'list'],
      POST: ['create'],
      PUT: ['update'],
      DELETE: ['delete'],
      // The server asks for the rest itself, when an apply makes an object or grants rights.
      PATCH: ['patch', ...(url.includes('force=true') ? ['create', 'bind', 'escalate'] : [])],
    }[method];
    return verbs!.map((verb) => `${verb} ${path[1]}`);
  }

  async function signIn(account: string) {
    const path = `/api/v1/namespaces/kube-system/serviceaccounts/${account}/token`;
    const { token } = (await cluster.send('POST', path, { spec: {} })).status;
    const kubeconfig = await cluster.kubeconfig(account, { token });
    async function attempt(...argv: string[]) {
      const start = cluster.proxy.requests.length;
      const outcome = await cli([...argv, '--kubeconfig', kubeconfig]);
      for (const use of cluster.proxy.requests.slice(start).flatMap(usesOf)) used.add(use);
      return outcome;
    }
    async function run(...argv: string[]) {
      const { code, stdout, stderr } = await attempt(...argv);
      expect(code, stdout + stderr).toBe(0);
      return stdout;
    }
    return { kubeconfig, attempt, run };
  }

  it('reading shows a settled cluster, and cannot plan a change', async () => {
    await grant('Reading');
    const { attempt, run } = await signIn(PLAN);
    await succeed('apply', '-f', weaveFile(), '--yes');
    await cluster.setStatus(WEAVE_NET, { desiredNumberScheduled: 1 });
    await run('plan', '-f', weaveFile(), '--detailed-exitcode');
    await run('plan', '-f', weaveFile(), '--out', scratch.write('plan.json', ''));
    for (const argv of [['status'], ['history', WEAVE], ['get', 'addons']]) {
      expect(await run(...argv)).toContain(argv[0] === 'history' ? 'deployed' : WEAVE);
    }
    expect(await attempt('plan', '-f', weaveFile(['connLimit: 7']))).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Blocked: .*cannot patch resource "daemonsets"/),
    });

    await cluster.edit(WEAVE_NET, { spec: { minReadySeconds: 9 } });
    expect(await run('status')).toContain('spec.minReadySeconds: 9 -> 5');
  });

  it('the plan account plans an install, a change and an adoption, and cannot write', async () => {
    await grant('Reading', 'Planning', 'Applying');
    const { kubeconfig, attempt, run } = await signIn(PLAN);
    const kube = await connect({ kubeconfig, env: {} });
    onTestFinished(() => kube.close());
    const discovery = await kube.discover();
    const rendered = await succeed('render', '-f', weaveFile(), '-ojson');
    const objects: KubeObject[] = JSON.parse(rendered.stdout).items;
    const write = (object: KubeObject) => {
      const resource = discovery.find(object.apiVersion, object.kind)!;
      const { name, namespace } = object.metadata;
      return kube.apply({ resource, name, namespace }, object).then(() => 'written', String);
    };
    const denied = /may only make dry runs/;

    // The server takes a moment to load a policy.
    const probe = named('v1', 'ServiceAccount', 'weave-net');
    await eventually(() => write(probe)).toMatch(denied);
    await cluster.delete(probe);

    expect(await run('plan', '-f', weaveFile())).toContain('6 objects to create');
    await installAs('kubectl', weaveFile());
    expect(await run('plan', '-f', weaveFile())).toContain(`${WEAVE}: adopt`);
    await succeed('apply', '-f', weaveFile(), '--yes');
    const changed = weaveFile(['connLimit: 7']);
    expect(await run('plan', '-f', changed)).toContain('"7"');

    const before = await cluster.contents();
    expect(await attempt('apply', '-f', changed, '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('leases'),
    });
    for (const object of objects) {
      const metadata = { ...object.metadata, annotations: { edited: 'yes' } };
      expect(await write({ ...object, metadata })).toMatch(denied);
    }
    expect(await cluster.contents()).toEqual(before);
  });

  it('the apply account installs, changes, waits, rolls back and removes', async () => {
    await grant('Reading', 'Planning', 'Applying');
    await cluster.create(node('a', '100.96.1.0/24'));
    const { attempt, run } = await signIn(APPLY);
    await run('apply', '-f', weaveFile(['connLimit: 10']), '--yes');
    await run('apply', '-f', weaveFile(['connLimit: 20']), '--yes');
    await run('rollback', WEAVE, '--yes');
    expect(await router('env', 'CONN_LIMIT', 'value')).toBe('10');

    const pod = named('v1', 'Pod', 'weave-net-slow');
    const { metadata, spec } = (await cluster.get(WEAVE_NET)).spec.template;
    await cluster.create({
      ...pod,
      metadata: { ...metadata, ...pod.metadata },
      spec,
    } as typeof pod);
    const atomic = await attempt(
      'apply',
      '-f',
      weaveFile(),
      '--yes',
      '--atomic',
      '--timeout',
      '1s',
    );
    expect(atomic.stderr).toMatch(/weave-net-slow[^]*was rolled back/);

    await run('remove', WEAVE, '--yes', '--allow-disruption');
    expect(await cluster.get(WEAVE_NET)).toBeUndefined();
    expect(await cluster.records()).toEqual([]);
  });

  it('the apply account takes over from kOps, across a changed selector', async () => {
    await grant(...SECTIONS);
    const labels = { name: 'weave-net', 'role.kubernetes.io/networking': '1' };
    await installAs('kops', weaveFile(), (object) => {
      if (object.kind !== 'DaemonSet') return object;
      const template = { metadata: { labels }, spec: valueAt(object, 'spec', 'template', 'spec') };
      return { ...object, spec: { selector: { matchLabels: labels }, template } };
    });
    await cluster.annotate(WEAVE, { id: 'k8s-1.12', manifestHash: 'abc' });
    const { run } = await signIn(APPLY);
    await run('apply', '-f', weaveFile(), '--yes', '--allow-recreate');
    expect((await cluster.get(WEAVE_NET)).spec.selector.matchLabels).toEqual({ name: 'weave-net' });
  });

  it('grants no verb that the runs above did not use', () => {
    const granted = grantsUnder(SECTIONS).map(({ verb, resource }) => `${verb} ${resource}`);
    expect(granted.filter((one) => !used.has(one))).toEqual([]);
  });
});

// Follows each guide, and the README. CONTRIBUTING.md, under "Commands in the guides", explains how.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT, scratchFolder } from '../testing/cli.js';
import type { Script } from './testing/follow.js';
import { fromGuide, stepsOf } from './testing/steps.js';
import { clusterFile, useWorld, WEB } from './testing/world.js';

const world = useWorld();
const scratch = scratchFolder();
const WEAVE = clusterFile('weave: {}');
const NEEDS_NODES = 'Moving a node needs real ones, which tools/e2e/migration has.';

async function installWithKubectl(): Promise<void> {
  world.write('old.yaml', WEAVE);
  await world.run('netloom render -f old.yaml > weave.yaml', 'kubectl apply -f weave.yaml');
}

/** Each sets the scene that its guide starts from, and names the commands that cannot run here. */
const GUIDES: Record<string, () => Promise<Script>> = {
  'getting-started.md': async () => ({
    parsed: { 'netloom node apply': 'It would change this machine. tools/e2e/nodes runs it.' },
  }),

  'taking-over.md': async () => {
    await installWithKubectl();
    return {
      parsed: { 'aws s3': 'It needs a bucket.', 'gcloud storage': 'It needs a bucket.' },
      before: {
        'netloom apply channel': () => world.run('netloom render -f cluster.yaml --out addons'),
      },
    };
  },

  'leaving-weave.md': async () => {
    await world.install(clusterFile('weave:\n      version: 2.8.1'));
    return {
      declined: { 'netloom migrate': NEEDS_NODES },
      parsed: { 'netloom migrate -f new.yaml --abort': NEEDS_NODES },
    };
  },

  'upgrading-safely.md': async () => {
    await world.install(clusterFile('calico:\n      version: v3.30.3\n      crds: none'));
    return {};
  },

  'ci-and-gitops.md': async () => {
    world.write('cluster.yaml', WEAVE);
    return {};
  },

  'no-internet.md': async () => {
    world.write('config.json', '{ "auths": {} }');
    return {};
  },

  'openstack-from-nothing.md': async () => {
    const { startController } = await world.addCloud();
    return { before: { 'netloom verify': startController } };
  },

  'troubleshooting.md': async () => {
    (await world.addCloud()).startController();
    const options = 'calico:\n      crds: none\n      mtu: 1400';
    await world.install(clusterFile(options, '  cloudProvider: openstack\n'));
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const inDefault = (plural: string, object: object) =>
      world.cluster.send('POST', `/api/v1/namespaces/default/${plural}`, object);
    await inDefault('persistentvolumeclaims', { metadata: { name: 'data' }, spec });
    const containers = [{ name: 'db', image: 'db' }];
    await inDefault('pods', { metadata: { name: 'db' }, spec: { containers } });
    const pending = { type: 'LoadBalancer', ports: [{ port: 80 }], loadBalancerIP: '192.0.2.9' };
    await world.cluster.applyAs('kubectl', { ...WEB, spec: pending } as typeof WEB);
    world.cutOff('n3');
    return {
      parsed: { 'kubectl -n kube-system logs': 'Logs come from a kubelet.' },
      before: { 'netloom verify --nodes': () => world.cutOff() },
    };
  },
};

describe('the commands of', () => {
  it.each(readdirSync(join(ROOT, 'docs/guides')))('docs/guides/%s', async (name) => {
    expect(Object.keys(GUIDES)).toContain(name);
    await world.follow(`docs/guides/${name}`, await GUIDES[name]!());
  });

  it('README.md', async () => {
    await installWithKubectl();
    await world.follow('README.md', {
      parsed: { npm: 'They are the demo, and the run that this test is part of.' },
      declined: { 'netloom migrate': NEEDS_NODES },
      before: {
        async 'netloom plan'() {
          await world.run('netloom apply -f cluster.yaml');
          world.write('cluster.yaml', `${world.read('cluster.yaml')}      mtu: 1300\n`);
        },
        'netloom verify': () => world.cutOff('n3'),
        'netloom migrate'() {
          const calico = clusterFile('calico: {}', '  netloom: { agentImage: netloom:1 }\n');
          world.write(
            'calico.yaml',
            calico.replace('east', 'kubernetes').replace('10.32.0.0/12', '10.48.0.0/16'),
          );
        },
      },
    });
  });
});

it('the guide to OpenStack explains every alert', () => {
  const alertsIn = (file: string) =>
    readFileSync(join(ROOT, file), 'utf8')
      .match(/\bNetloom[A-Z]\w+/g)!
      .sort();
  expect(alertsIn('docs/guides/openstack-from-nothing.md')).toEqual(
    alertsIn('packages/cloud-controller/alerts.yaml'),
  );
});

it('the check itself fails a guide that is wrong', async () => {
  world.write('a.yaml', WEAVE);
  const cases: [block: string, error: string, script?: Script][] = [
    ['sh\nnetloom validate -f absent.yaml', 'expected 1 to be +0'],
    ['sh\nnetloom validate -f a.yaml # exits 2', 'expected +0 to be 2'],
    ['sh\ncp absent.yaml b.yaml', 'expected 1 to be +0'],
    ['console\n$ netloom images -f a.yaml\ninvented', "expected 'invented' to be undefined"],
    ['diff file=a.yaml\n-absent\n+new', 'that the edit fits'],
    ['sh\nunknown-program', 'name this as only parsed'],
    ['sh\nnetloom node plan -f absent.yaml', 'name this as only parsed'],
    ['sh\nnetloom plan --typo', 'to have property "command"', { parsed: { netloom: 'A reason.' } }],
    ['sh\nnetloom plugins', 'These fit no command', { parsed: { helm: 'A reason.' } }],
  ];
  for (const [block, error, script] of cases) {
    scratch.write('guide.md', `\`\`\`${block}\n\`\`\`\n`);
    await expect(world.take(stepsOf('guide.md', scratch.path), script), block).rejects.toThrow(
      error,
    );
  }
});

it("gives a lab test a guide's command, only while the guide has it", () => {
  const line = 'netloom migrate -f new.yaml';
  expect(fromGuide('leaving-weave', line, 'lab.json')).toEqual(['migrate', '-f', 'lab.json']);
  expect(() => fromGuide('getting-started', line)).toThrow('no longer has the command');
});

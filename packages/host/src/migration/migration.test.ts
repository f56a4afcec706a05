import type { BuiltTask, NodeTask } from '@netloom/core';
import { expect, test } from 'vitest';
import { applyTo } from '../apply/apply.js';
import type { Keep } from '../model/index.js';
import { planTasks } from '../plan/plan.js';
import { file, testMachine } from '../testing/machine.js';
import { STAGING_FOLDER, switchConfig } from './switch.js';

const NAME = '20-new.conflist';
const SWITCH = '/etc/cni/net.d/00-netloom-migration.conflist';

test("both providers' set-up stays, until one is taken back or the other is alone", async () => {
  const box = testMachine();
  const tasksOf = (name: string): BuiltTask[] =>
    [
      file(`/etc/${name}`),
      { kind: 'sysctl', key: `net.${name}`, value: '1' },
      { kind: 'unit', name, description: name, start: ['/bin/true'] },
    ].map((task) => ({ builder: `${name}/builder`, task: task as NodeTask }));
  const apply = async (tasks: BuiltTask[], keep?: Keep) =>
    applyTo(box.machine, await planTasks(box.machine, tasks, { keep }));
  const present = () =>
    ['old', 'new'].filter((name) => {
      const hasFile = box.has(`/etc/${name}`);
      expect(box.has(`/etc/systemd/system/${name}.service`), name).toBe(hasFile);
      return hasFile;
    });

  await apply(tasksOf('old'));
  await apply(tasksOf('new'), {});
  expect(present()).toEqual(['old', 'new']);
  expect(box.read('/etc/sysctl.d/99-netloom.conf')).toMatch(/net.new = 1\nnet.old = 1/);
  expect(await planTasks(box.machine, tasksOf('new'), { keep: {} })).toMatchObject({
    changed: false,
  });

  await apply([], { except: 'new' });
  expect(present()).toEqual(['old']);
  await apply(tasksOf('new'));
  expect(present()).toEqual(['new']);
  expect(box.read('/etc/sysctl.d/99-netloom.conf')).not.toContain('net.old');
});

test('a node is switched on, off and for good, and each step can be repeated', () => {
  const old = { '/etc/cni/net.d/10-old.conf': 'old', [`${STAGING_FOLDER}/${NAME}`]: 'new' };
  const box = testMachine('offline', old);
  const twice = (to: 'on' | 'off' | 'done') => {
    for (let run = 0; run < 2; run++) switchConfig(box.machine.disk, { to, file: NAME });
    return box.files();
  };
  expect(twice('on')).toEqual({ ...old, [SWITCH]: 'new' });
  expect(twice('off')).toEqual(old);

  twice('on');
  expect(() => twice('done')).toThrow(`has not written /etc/cni/net.d/${NAME}`);
  box.put(`/etc/cni/net.d/${NAME}`, 'final');
  expect(() => twice('done')).toThrow('10-old.conf sorts before');
  box.machine.disk.remove('/etc/cni/net.d/10-old.conf');
  box.put(`${SWITCH}.cilium_bak`, 'new');
  expect(twice('done')).toEqual({ [`/etc/cni/net.d/${NAME}`]: 'final' });
});

test.each([
  [{ [`${STAGING_FOLDER}/${NAME}`]: '' }, 'cni-config-missing'],
  [
    { [`${STAGING_FOLDER}/${NAME}`]: 'new', '/etc/cni/net.d/00-multus.conf': '{}' },
    'cni-config-shadowed',
  ],
])('is not switched with %j', (files, code) => {
  const box = testMachine('offline', files);
  expect(() => switchConfig(box.machine.disk, { to: 'on', file: NAME })).toThrow(
    expect.objectContaining({ code }),
  );
  expect(box.files()).toEqual(files);
});

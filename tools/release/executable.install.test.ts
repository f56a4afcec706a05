import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { buildExecutable } from './executable.js';
import { applyArgs, clusterCheck, clusterFile } from './testing/cluster.js';
import { installPacked, outsideFolder, shell } from './testing/packed.js';

describe.runIf(process.platform === 'linux')('the single executable, with no Node on PATH', () => {
  const expectToApply = clusterCheck();
  const folder = outsideFolder();
  const netloom = (...args: string[]) => shell(folder, { PATH: folder })('netloom', ...args);
  const write = (name: string, text: string) => writeFileSync(join(folder, name), text);
  beforeAll(() => buildExecutable(join(folder, 'netloom')));

  it('sets up a node', async () => {
    write('kubenet.yaml', clusterFile({ kubenet: {} }));
    mkdirSync(join(folder, 'cni'));
    for (const name of ['bridge', 'host-local', 'loopback', 'portmap']) write(`cni/${name}`, name);
    await shell(folder)('tar', '-czf', 'cni.tgz', '-C', 'cni', '.');
    const flags = ['-f', 'kubenet.yaml', '--root', 'root', '--pod-cidr', '100.96.1.0/24'];

    await netloom('node', 'apply', '--yes', ...flags, '--cni-plugins', 'cni.tgz');

    const read = (path: string) => readFileSync(join(folder, 'root', path), 'utf8');
    expect(read('etc/cni/net.d/10-kubenet.conflist')).toContain('100.96.1.0/24');
    expect(read('opt/cni/bin/bridge')).toBe('bridge');
  });

  it('completes a command line', async () => {
    expect(await netloom('completion', 'zsh')).toContain('#compdef netloom');
    expect(await netloom('complete', '--', 'rollb')).toMatch(/^rollback\t/);
  });

  it('applies a cluster file', () => expectToApply((...files) => netloom(...applyArgs(...files))));

  it('loads outside plugins, ESM and CommonJS, and the packages that they import', async () => {
    await installPacked(folder, ['@netloom/cni-kubenet']);
    const from = "'@netloom/cni-kubenet'";
    write('a.mjs', `import { kubenet } from ${from}; export default { ...kubenet, name: 'a' };`);
    write('b.cjs', `module.exports = { ...require(${from}).kubenet, name: 'b' };`);
    const listed = await netloom('plugins', '-ojson', '--plugin', './a.mjs', '--plugin', './b.cjs');
    expect(JSON.parse(listed).plugins.slice(-2)).toMatchObject([{ name: 'a' }, { name: 'b' }]);
  });
});

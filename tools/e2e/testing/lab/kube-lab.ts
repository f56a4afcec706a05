import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const KUBE_LAB = join(import.meta.dirname, '../../../lab/kubernetes/kube-lab');

/** Fails, saying why, on a machine that cannot run the lab. Otherwise installs what is missing. */
export function installKubeLab(): void {
  for (const step of ['check', 'install'])
    execFileSync(KUBE_LAB, [step], { stdio: ['ignore', 2, 2] });
}

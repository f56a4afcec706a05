import { join } from 'node:path';
import { command } from './command.js';

/** `$1` is the folder. The mark comes last, so that an interrupted install is done again. */
const INSTALL = `
  [[ -f $1/installed ]] && exit
  conda=$(type -P micromamba || type -P mamba || type -P conda) ||
    { echo "Install micromamba, mamba or conda first." >&2; exit 1; }
  rm -rf "$1"
  "$conda" create -qy -p "$1" --override-channels -c conda-forge "\${@:2}" && touch "$1/installed"`;

/** Installs conda-forge's packages into a folder of their own, and returns where their programs are. */
export async function installFromConda(folder: string, ...packages: string[]): Promise<string> {
  await command('bash')('-c', INSTALL, 'install', folder, ...packages);
  return join(folder, 'bin');
}

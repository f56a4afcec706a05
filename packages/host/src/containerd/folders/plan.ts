import { NetloomError } from '@netloom/core';
import type { NodeState } from '../../machine/index.js';
import { CNI_BINARIES, CNI_CONFIGS, combine, warn } from '../../model/index.js';
import type { FolderEdit, Planned } from '../../model/index.js';
import { foldersOf, isInEffect, operationOf, reversed } from './edits.js';
import { readConfigFiles } from '../imports.js';
import type { FolderNeeds, FolderPlan } from './needs.js';
import { editConfigFolder } from './configs.js';
import { editProgramFolders, linkToPrograms } from './programs.js';
import { servesKubelet, settingsOf } from '../settings.js';

/** Has containerd look for CNI programs and configs where providers put them. */
export function planFolders(node: NodeState, needs: FolderNeeds): FolderPlan {
  try {
    const { containerdFolders: recorded = [] } = node.record;
    // A builder that writes the whole file has the last word on it.
    const earlier = recorded.filter(
      (edit) => !needs.paths.includes(edit.file) && isInEffect(node.disk, edit),
    );
    if (needs.network) return planEdits(node, needs, earlier);
    return { operations: earlier.map(reversed).map(operationOf) };
  } catch (error) {
    if (!(error instanceof NetloomError)) throw error;
    return leaveAsItIs(node, error);
  }
}

function planEdits(node: NodeState, needs: FolderNeeds, earlier: FolderEdit[]): FolderPlan {
  const files = readConfigFiles(node.disk);
  const read = (name: string): ReturnType<typeof settingsOf> =>
    servesKubelet(files)
      ? settingsOf(files, name).filter(({ file }) => !needs.paths.includes(file.path))
      : [];
  const programs = editProgramFolders(node, needs, read('bin_dir'), read('bin_dirs'));
  const configs = editConfigFolder(node, needs, read('conf_dir'));
  const edits = [...programs.edits, ...configs.edits];
  const all = [...earlier, ...edits];
  const formerFolders = all
    .filter(({ key }) => key.at(-1) === 'bin_dir')
    .flatMap(({ previous }) => foldersOf(previous));

  const template = read('conf_template').at(-1);
  const overridden =
    needs.template && template && template.file !== files[0] && template.value !== needs.template
      ? warn(
          'cni-template-overridden',
          `${template.file.path} sets conf_template too, so containerd will not use ${needs.template}.`,
          'Delete the key from that file, or pass --pod-cidr, which needs no template.',
        )
      : {};
  const links = linkToPrograms(node, needs, formerFolders);
  const own: Planned = {
    operations: edits.map(operationOf),
    record: { containerdFolders: all.length > 0 ? all : undefined },
  };
  return {
    ...combine([links, own, programs, configs, overridden]),
    inUse: links.inUse,
    configFolder: configs.folder,
  };
}

/** A config that Netloom cannot read is no reason to refuse the rest, or to take anything back. */
function leaveAsItIs({ record }: NodeState, { message }: NetloomError): FolderPlan {
  const links = Object.entries(record.paths).filter(
    ([path, { builder }]) => builder === 'netloom' && path.startsWith(`${CNI_BINARIES}/`),
  );
  return {
    ...warn(
      'containerd-config-unread',
      `Netloom does not know where containerd looks for CNI programs and configs. ${message}`,
      `Fix that, or make sure that containerd uses ${CNI_BINARIES} and ${CNI_CONFIGS}.`,
    ),
    record: { containerdFolders: record.containerdFolders, paths: Object.fromEntries(links) },
    inUse: links.map(([path]) => path),
  };
}

import { listCloudResources } from '@netloom/cloud-controller';
import { formatResources } from '../../output/cloud/resources.js';
import type { Invocation } from '../command.js';
import { warn, withCloud, withClusterIfAny, type CloudFlags } from './session.js';

interface Flags extends CloudFlags {
  readonly orphans?: boolean;
  readonly clusterCidr?: readonly string[];
}

export function cloudList(invocation: Invocation<Flags>): Promise<number> {
  const { flags, io, output } = invocation;
  return withCloud(invocation, (cloud) =>
    withClusterIfAny(invocation, 'nothing is called an orphan', async (kube) => {
      let isWhole = true;
      const { clusterUid, resources: all } = await listCloudResources(cloud, {
        kube,
        clusterCIDRs: flags.clusterCidr,
        signal: io.signal,
        onWarning: (message) => {
          isWhole = false;
          warn(invocation, 'list-incomplete', message);
        },
      });
      const resources = all.filter(({ orphan }) => orphan || !flags.orphans);
      const none = flags.orphans
        ? kube && isWhole
          ? 'There are no orphans.'
          : 'No orphans are known.'
        : `Nothing ${isWhole ? 'in this project' : 'that could be listed'} has Netloom's marks.`;
      output.show({ cloud: flags.cloudProvider, clusterUid, resources }, () =>
        resources.length > 0 ? formatResources(resources, clusterUid, Date.now()) : [[none]],
      );
      return 0;
    }),
  );
}

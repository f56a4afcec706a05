import { listCloudResources } from '@netloom/cloud-controller';
import { formatResources } from '../../output/cloud/resources.js';
import type { Invocation } from '../command.js';
import { withCloud, withClusterIfAny, type CloudFlags } from './session.js';

interface Flags extends CloudFlags {
  readonly orphans?: boolean;
  readonly clusterCidr?: readonly string[];
}

export function cloudList(invocation: Invocation<Flags>): Promise<number> {
  const { flags, io, output } = invocation;
  const warn = (code: string, message: string): void =>
    output.diagnose([{ severity: 'warning', code, message }]);
  return withCloud(invocation, (cloud) =>
    withClusterIfAny(invocation, async (kube, lack) => {
      if (lack)
        warn(
          'cluster-unreachable',
          `There is no cluster to ask, so nothing is called an orphan. ${lack}`,
        );
      const { clusterUid, resources: all } = await listCloudResources(cloud, {
        kube,
        clusterCIDRs: flags.clusterCidr,
        signal: io.signal,
        onWarning: (message) => warn('list-incomplete', message),
      });
      const resources = all.filter(({ orphan }) => orphan || !flags.orphans);
      const none = flags.orphans
        ? kube
          ? 'There are no orphans.'
          : 'No orphans are known.'
        : "Nothing in this project has Netloom's marks.";
      output.show({ cloud: flags.cloudProvider, clusterUid, resources }, () =>
        resources.length > 0 ? formatResources(resources, clusterUid, Date.now()) : [[none]],
      );
      return 0;
    }),
  );
}

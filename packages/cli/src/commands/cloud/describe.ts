import { describeCloudService } from '@netloom/cloud-controller';
import { NetloomError } from '@netloom/core';
import { formatDescription } from '../../output/cloud/service.js';
import { withCluster } from '../cluster.js';
import type { Invocation } from '../command.js';
import { readCloudFlags, type CloudFlags } from './session.js';

interface Flags extends CloudFlags {
  readonly clusterName?: string;
}

export async function cloudDescribe(invocation: Invocation<Flags>): Promise<number> {
  const {
    flags,
    args: [kind = '', path = ''],
    output,
  } = invocation;
  const [, namespace, name] = /^([a-z\d-]+)\/([a-z\d-]+)$/.exec(path) ?? [];
  if (!/^(services?|svc)$/i.test(kind) || !namespace || !name) {
    throw new NetloomError('usage', 'Name a Service and its namespace.', {
      hint: 'Write it as in: netloom cloud describe service default/web',
    });
  }
  const { plugin: cloud, settings } = await readCloudFlags(invocation);
  const found = await withCluster(flags, (kube) => {
    output.progress(`Reading ${path} and its load balancer`);
    return describeCloudService(kube, {
      ...settings,
      cloud,
      namespace,
      name,
      clusterName: flags.clusterName,
    });
  });
  output.show({ cloud: cloud.name, ...found }, () => formatDescription(found));
  return 0;
}

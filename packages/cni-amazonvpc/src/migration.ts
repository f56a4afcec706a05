import type { Coexistence, Leftovers } from '@netloom/core/plugin';

export const coexistence: Coexistence = {
  obstacles: () => [
    "Amazon VPC's pods have addresses of the nodes' own network, so Netloom cannot tell them from another CNI's pods by range. Switch with `apply --allow-switch`.",
  ],
};

export const leftovers: Leftovers = {
  podLinks: ['eni*'],
  daemons: ['aws-k8s-agent'],
  chains: ['AWS-SNAT-CHAIN-*', 'AWS-CONNMARK-CHAIN-*'],
  files: ['/etc/cni/net.d/10-aws.conflist', '/opt/cni/bin/aws-cni', '/opt/cni/bin/egress-cni'],
  remains: 'Its routing rules and its further network interfaces stay until the node is replaced.',
};

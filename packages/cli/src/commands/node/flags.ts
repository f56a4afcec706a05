import { InvalidArgumentError, Option } from 'commander';
import { commaList, fileFlag, flag, nodeCount, single, type FileFlag } from '../flags.js';

export interface CaFlags {
  readonly caCert?: string;
  readonly caKey?: string;
}

const caFlags = (): Option[] => [
  flag('--ca-cert <file>', "the cluster's CA certificate, to sign client certificates", single),
  flag('--ca-key <file>', "that CA's key", single),
];

export interface SetupFlags extends CaFlags {
  readonly setupNodes?: boolean;
  readonly agentImage?: string;
  readonly cniPlugins?: string;
  readonly nodeConcurrency?: number;
}

export const setupFlags = (): Option[] => [
  new Option('--setup-nodes', 'also set up each node, through a short-lived privileged pod'),
  ...agentFlags(),
];

export const agentFlags = (): Option[] => [
  flag('--agent-image <image>', "Netloom's image, for the pod on each node", single),
  flag(
    '--cni-plugins <source>',
    'get the CNI binaries from this URL, or this path on each node',
    single,
  ),
  flag('--node-concurrency <n>', 'how many nodes to work on at once (default: 10)', nodeCount),
  ...caFlags(),
];

export interface NodeFlags extends FileFlag, CaFlags {
  readonly root?: string;
  readonly nodeName?: string;
  readonly role: 'control-plane' | 'node';
  readonly podCidr?: readonly string[];
  readonly cniPlugins?: string;
  readonly arch?: 'amd64' | 'arm64';
}

export const nodeFlags = (): Option[] => [
  fileFlag('a cluster file'),
  flag('--root <dir>', 'write only below this folder, and start nothing', single),
  flag('--node-name <name>', 'the Node to read pod ranges from (default: the host name)', nodeName),
  new Option('--role <role>', "the machine's role")
    .choices(['control-plane', 'node'])
    .default('node'),
  flag('--pod-cidr <cidr,...>', "the node's own pod ranges, one of each family", commaList),
  flag('--cni-plugins <source>', 'get the CNI binaries from this folder, archive or URL', single),
  new Option('--arch <arch>', "the CNI plugins' architecture (default: this machine's)").choices([
    'amd64',
    'arm64',
  ]),
  ...caFlags(),
];

function nodeName(name: string, earlier: string | undefined): string {
  if (/^[a-z\d]([a-z\d.-]*[a-z\d])?$/.test(name)) return single(name, earlier);
  throw new InvalidArgumentError('Give a name that `kubectl get nodes` lists.');
}

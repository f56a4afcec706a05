import { Option } from 'commander';
import { controllerFlags, normalizeGoFlags } from './cloud/controller/flags.js';
import { cloudFlags, rangeList, uid } from './cloud/flags.js';
import type { CommandSpec } from './command.js';
import {
  allowFlag,
  canaryFlags,
  consentFlags,
  duration,
  exitCodeFlag,
  fileFlag,
  filled,
  flag,
  fullFlag,
  nameList,
  nodeCount,
  onlyFlag,
  outputFlag,
  planFlags,
  port,
  probeImageFlag,
  repeated,
  revision,
  single,
  timeoutFlag,
  verifyFlags,
  writeFlags,
  yesFlag,
} from './flags.js';
import { agentFlags, nodeFlags, setupFlags } from './node/flags.js';

/** Unit files and manifests pass these to kOps' tool. They have no effect here. */
const kopsLoggingFlags = (): Option[] =>
  ['-v, --v <level>', '--logtostderr', '--alsologtostderr', '--config <file>'].map((usage) =>
    new Option(usage).hideHelp(),
  );

const newFolderFlag = (): Option =>
  flag('--dir <dir>', 'where to write it (default: ./<name>)', single);

const fromManifestFlag = (): Option =>
  flag(
    '--from <manifest>',
    'take its objects from a manifest: a path, a URL, or - for stdin',
    single,
  );

export const commands: readonly CommandSpec[] = [
  {
    usage: 'import',
    summary: 'print the cluster file of a running cluster; writes nothing',
    examples: ['import > cluster.yaml', 'import --context prod --name prod.example.com'],
    flags: () => [
      flag(
        '--name <name>',
        "the cluster's name in the file (default: read from the cluster)",
        single,
      ),
      flag(
        '--provider <name>',
        'the CNI to import; needed if several run, or if it has no pods',
        single,
      ),
      outputFlag('yaml'),
    ],
    load: async () => (await import('./addons/import.js')).importFile,
  },
  {
    usage: 'validate',
    summary: 'report every problem in a file; needs no cluster',
    examples: ['validate -f cluster.yaml', 'validate -f addons/channel.yaml -o json'],
    flags: () => [fileFlag(), outputFlag()],
    load: async () => (await import('./addons/validate.js')).validate,
  },
  {
    usage: 'render',
    summary: 'print the Kubernetes objects for a file; needs no cluster',
    examples: ['render -f cluster.yaml', 'render -f cluster.yaml --out addons --layout kustomize'],
    flags: () => [
      fileFlag(),
      onlyFlag(),
      flag('--out <dir>', 'write files into this folder', filled),
      new Option('--layout <layout>', 'what --out writes (default: channel)').choices([
        'channel',
        'kustomize',
      ]),
      outputFlag('yaml'),
    ],
    load: async () => (await import('./addons/render.js')).render,
  },
  {
    usage: 'images',
    summary: 'list the images that a file needs, for a mirror; needs no cluster',
    examples: ['images -f cluster.yaml', 'images -f cluster.yaml --probe --agent -o json'],
    flags: () => [
      fileFlag(),
      onlyFlag(),
      new Option('--probe', 'also list the busybox image for network tests'),
      new Option('--agent', "also list Netloom's own image, which sets up nodes"),
      flag('--probe-image <image>', "list this as the probe's image", single),
      flag('--agent-image <image>', "list this as Netloom's own image", single),
      outputFlag(),
    ],
    load: async () => (await import('./addons/images.js')).images,
  },
  {
    usage: 'plan',
    summary: 'show what an apply would change, and why; writes nothing',
    examples: [
      'plan -f cluster.yaml',
      'plan -f cluster.yaml --context prod --detailed-exitcode',
      'plan -f cluster.yaml --out plan.json -o markdown',
    ],
    flags: () => [
      ...planFlags(),
      fullFlag(),
      flag('--out <file>', 'save the plan, for apply --plan', single),
      new Option('--canary <nodes>', 'plan for an apply with --canary or --drain').argParser(
        nodeCount,
      ),
      ...setupFlags(),
      timeoutFlag('how long to wait for the pod on each node'),
      exitCodeFlag(),
      outputFlag('text', 'markdown'),
    ],
    load: async () => (await import('./addons/change.js')).plan,
  },
  {
    usage: 'apply',
    summary: 'show the plan, ask, and make the cluster match the file',
    examples: ['apply -f cluster.yaml', 'apply -f cluster.yaml --yes --wait --timeout 10m'],
    flags: () => [
      ...planFlags(),
      flag('--plan <file>', 'apply exactly the plan that plan --out saved, or nothing', single),
      ...writeFlags(),
      new Option('--atomic', 'wait for the pods, and undo the apply if anything fails'),
      ...verifyFlags(),
      ...setupFlags(),
      outputFlag(),
    ],
    load: async () => (await import('./addons/change.js')).apply,
  },
  {
    usage: 'apply channel [url...]',
    summary: "apply channels, in place of kOps' channels tool",
    examples: ['apply channel file:///srv/addons/bootstrap-channel.yaml --yes --interval 60s'],
    flags: () => [
      new Option('--interval <duration>', 'apply again at this interval, until stopped').argParser(
        (text) => (/^0+[a-z]*$/.test(text) ? 0 : duration(text)),
      ),
      flag('--readyz-port <port>', 'the loopback port of /readyz, under --interval', port)
        // Where the probe of kOps' static pod looks.
        .default(3986),
      new Option('--node-name <name>', 'give this node the control-plane labels on each pass'),
      new Option('--node-labels <labels>', 'the labels for --node-name, as key=value,key=value'),
      flag('--filename <file>', 'another channel, as in older kOps (repeatable)', repeated),
      ...kopsLoggingFlags(),
    ],
    load: async () => (await import('./addons/apply-channel.js')).applyChannel,
  },
  {
    usage: 'status',
    summary: 'show the version, health and drift of each installed add-on',
    examples: ['status', 'status --context prod --detailed-exitcode'],
    flags: () => [
      new Option('--detailed-exitcode', 'exit 2 if an add-on has drifted or is unhealthy'),
      outputFlag(),
    ],
    load: async () => (await import('./addons/inspect.js')).status,
  },
  {
    usage: 'verify',
    summary: 'test traffic between pods, nodes and Services, and report what is wrong',
    examples: ['verify', 'verify -f cluster.yaml --nodes node-1,node-2 -o json'],
    flags: () => [
      fileFlag('the cluster file, for its pod range and its CNI features'),
      flag('--nodes <names>', 'only these nodes, with commas between them', nameList),
      probeImageFlag(),
      outputFlag(),
    ],
    load: async () => (await import('./verify.js')).verify,
  },
  {
    usage: 'roll <addon>',
    summary: "replace an add-on's out-of-date pods node by node, and verify each batch",
    examples: ['roll networking.cilium.io', 'roll networking.cilium.io --canary 2 --drain --yes'],
    flags: () => [
      ...canaryFlags(),
      probeImageFlag(),
      new Option('--atomic', 'if a batch fails, roll back to the previous release'),
      allowFlag(),
      ...consentFlags('disruption'),
      // It always waits and verifies, but a script may well ask.
      ...['--wait', '--verify'].map((usage) => new Option(usage).hideHelp()),
      fullFlag(),
      yesFlag(),
      timeoutFlag("how long to wait for each node's drain, and for its pods"),
      outputFlag(),
    ],
    load: async () => (await import('./addons/change.js')).roll,
  },
  {
    usage: 'migrate',
    summary: "move a running cluster to the file's CNI, node by node",
    examples: ['migrate -f calico.yaml --max-nodes 1', 'migrate -f calico.yaml --abort'],
    flags: () => [
      fileFlag('the cluster file with the new CNI'),
      flag('--max-nodes <n>', 'pause after this many nodes', (text) =>
        text === '0' ? 0 : nodeCount(text),
      ),
      new Option('--abort', 'move the nodes back, and remove the new CNI'),
      flag('--from <provider>', 'the old CNI, if it runs no pods, such as kubenet', single),
      probeImageFlag(),
      ...agentFlags(),
      allowFlag(),
      ...consentFlags('disruption'),
      yesFlag(),
      timeoutFlag("how long to wait for each node's drain, and for pods"),
      outputFlag(),
    ],
    load: async () => (await import('./migrate.js')).migrate,
  },
  {
    usage: 'history <addon>',
    summary: "list an add-on's stored releases",
    examples: ['history networking.weave'],
    flags: () => [outputFlag()],
    load: async () => (await import('./addons/inspect.js')).history,
  },
  {
    usage: 'rollback <addon>',
    summary: 'go back to an earlier release of an add-on',
    examples: ['rollback networking.weave --yes --wait', 'rollback networking.weave --to 3'],
    flags: () => [
      flag('--to <release>', 'the release to go back to (default: the previous one)', revision),
      allowFlag(),
      ...consentFlags('recreate', 'switch', 'disruption'),
      // Going back implies it, but a script may well pass it.
      ...consentFlags('downgrade').map((option) => option.hideHelp()),
      ...writeFlags(),
      ...verifyFlags(),
      outputFlag(),
    ],
    load: async () => (await import('./addons/change.js')).rollback,
  },
  {
    usage: 'remove <addon>',
    summary: "delete an add-on's objects and releases; CRDs, Namespaces and volumes stay",
    examples: ['remove metrics-server.addons.k8s.io --yes'],
    flags: () => [
      allowFlag(),
      ...consentFlags('disruption'),
      ...writeFlags().filter((option) => option.long !== '--wait'),
      outputFlag(),
    ],
    load: async () => (await import('./addons/change.js')).remove,
  },
  {
    usage: 'get addons',
    aliases: ['addon'],
    summary: "list the add-ons in kOps' Namespace annotations, as its channels tool does",
    examples: ['get addons'],
    flags: () => [outputFlag(), ...kopsLoggingFlags()],
    load: async () => (await import('./addons/inspect.js')).getAddons,
  },
  {
    usage: 'node apply',
    summary: 'install the files, binaries and settings that the provider needs on a node',
    examples: [
      'node apply -f cluster.yaml --kubeconfig /etc/kubernetes/kubelet.conf --yes',
      'node apply -f cluster.yaml --root /mnt/image --yes',
    ],
    flags: () => [
      ...nodeFlags(),
      yesFlag(),
      timeoutFlag('how long to wait for another apply to finish'),
      outputFlag(),
    ],
    load: async () => (await import('./node/apply.js')).nodeApply,
  },
  {
    usage: 'node plan',
    summary: 'show what a node apply would change; writes nothing',
    examples: ['node plan -f cluster.yaml --pod-cidr 100.96.1.0/24 --detailed-exitcode'],
    flags: () => [...nodeFlags(), exitCodeFlag(), outputFlag()],
    load: async () => (await import('./node/plan.js')).nodePlan,
  },
  {
    usage: 'node clean',
    summary: 'remove what an uninstalled CNI left on this machine',
    examples: ['node clean --provider weave'],
    flags: () => [
      flag('--provider <name>', 'the uninstalled CNI, such as weave', single).makeOptionMandatory(),
      flag('--root <dir>', 'remove only its files, below this folder', single),
      yesFlag(),
      outputFlag(),
    ],
    load: async () => (await import('./node/clean.js')).nodeClean,
  },
  {
    usage: 'node agent',
    summary: 'do the work of a pod of --setup-nodes; not for use by hand',
    examples: ['node agent'],
    flags: () => [],
    load: async () => (await import('./node/agent.js')).nodeAgent,
  },
  {
    usage: 'cloud-controller',
    summary: "run the cloud controller manager; takes the same flags as upstream's",
    examples: [
      'cloud-controller --cloud-provider=openstack --cloud-config=cloud.conf --dry-run',
      'cloud-controller --cloud-provider=openstack --cloud-config=cloud.conf --cluster-cidr=100.96.0.0/11',
    ],
    flags: controllerFlags,
    normalizeArgs: normalizeGoFlags,
    load: async () => (await import('./cloud/controller/index.js')).cloudController,
  },
  {
    usage: 'cloud check',
    summary: 'log in to a cloud, and check its settings and features; changes nothing',
    examples: [
      'cloud check --cloud-config cloud.conf',
      'cloud check --cloud-config cloud.conf -f cluster.yaml',
    ],
    flags: () => [
      fileFlag("check that this file's CNI can work on the Nodes' servers"),
      ...cloudFlags(),
    ],
    load: async () => (await import('./cloud/check.js')).cloudCheck,
  },
  {
    usage: 'cloud list',
    summary: 'list what Netloom has made in the cloud, by cluster and owner; changes nothing',
    examples: [
      'cloud list --cloud-config cloud.conf',
      'cloud list --cloud-config cloud.conf --orphans',
    ],
    flags: () => [
      new Option('--orphans', 'only resources whose Service or Node is gone'),
      flag('--cluster-cidr <ranges>', "the pod ranges (default: the controller's)", rangeList),
      ...cloudFlags(),
    ],
    load: async () => (await import('./cloud/list.js')).cloudList,
  },
  {
    usage: 'cloud describe <kind> <name>',
    summary: "show a Service's load balancer, and why it is stuck if it is; changes nothing",
    examples: ['cloud describe service default/web --cloud-config cloud.conf'],
    flags: () => [
      flag(
        '--cluster-name <name>',
        "the controller's --cluster-name, if it cannot be found",
        single,
      ),
      ...cloudFlags(),
    ],
    load: async () => (await import('./cloud/describe.js')).cloudDescribe,
  },
  {
    usage: 'cloud cleanup',
    summary: 'delete what deleted Services, or a deleted cluster, have left in the cloud',
    examples: [
      'cloud cleanup --cloud-config cloud.conf --orphans',
      'cloud cleanup --cloud-config cloud.conf --cluster-uid 3f0c1a52-6d1e-4b7a-9c34-8e2f5d7b0a16',
    ],
    flags: () => [
      new Option('--orphans', "delete the resources of this cluster's deleted Services"),
      flag(
        '--cluster-uid <uid>',
        'delete all resources of a deleted cluster; cloud list shows its UID',
        uid,
      ),
      yesFlag(),
      ...cloudFlags(),
    ],
    load: async () => (await import('./cloud/cleanup.js')).cloudCleanup,
  },
  {
    usage: 'plugins',
    summary: 'list the loaded providers',
    examples: ['plugins', 'plugins --plugin ./my-cni.js'],
    flags: () => [outputFlag()],
    load: async () => (await import('./authoring/plugins.js')).plugins,
  },
  {
    usage: 'explain <option>',
    summary: 'describe a provider, or one of its options',
    examples: ['explain weave', 'explain weave.noMasqLocal'],
    flags: () => [outputFlag()],
    load: async () => (await import('./authoring/plugins.js')).explain,
  },
  {
    usage: 'schema',
    summary: 'print the JSON Schema of a cluster file, for editors',
    examples: ['schema > cluster.schema.json'],
    flags: () => [outputFlag('json')],
    load: async () => (await import('./authoring/plugins.js')).schema,
  },
  {
    usage: 'new cni <name>',
    summary: 'create a package for a CNI plugin of your own',
    examples: ['new cni my-net', 'new cni my-net --from vendor.yaml --dir plugins/my-net'],
    flags: () => [newFolderFlag(), fromManifestFlag(), outputFlag()],
    load: async () => (await import('./authoring/new.js')).newCni,
  },
  {
    usage: 'new addon <name>',
    summary: 'create a package for an add-on that runs beside the CNI',
    examples: ['new addon my-agent', 'new addon my-agent --from vendor.yaml'],
    flags: () => [newFolderFlag(), fromManifestFlag(), outputFlag()],
    load: async () => (await import('./authoring/new.js')).newAddon,
  },
  {
    usage: 'new cloud <name>',
    summary: 'create a package for a cloud plugin, with instances and routes',
    examples: ['new cloud my-cloud'],
    flags: () => [newFolderFlag(), outputFlag()],
    load: async () => (await import('./authoring/new.js')).newCloud,
  },
  {
    usage: 'reimport',
    summary: 'merge a new release of its manifest into an edited plugin, and bump it',
    examples: ['reimport --from vendor-v2.yaml', 'reimport --from - --dir plugins/my-net'],
    flags: () => [
      flag(
        '--from <manifest>',
        'the new release: a path, a URL, or - for stdin',
        single,
      ).makeOptionMandatory(),
      flag(
        '--base <manifest>',
        'the last manifest imported, if the plugin has no record of it',
        single,
      ),
      flag('--note <text>', 'what changed; plans show it (default: the new version)', filled),
      flag('--dir <dir>', "the plugin's package (default: this folder)", filled),
      new Option('--no-bump', 'only merge: neither build nor bump'),
      outputFlag(),
    ],
    load: async () => (await import('./authoring/reimport/index.js')).reimport,
  },
  {
    usage: 'bump',
    summary: "give a plugin's changed manifests a new revision, and update its lock",
    examples: ['bump --check', 'bump --note "Tolerate every taint" --dir packages/my-cni'],
    flags: () => [
      new Option('--check', 'write nothing, and fail if the revision or the lock is out of date'),
      flag('--note <text>', 'what changed; plans show it', filled).conflicts('check'),
      flag('--dir <dir>', "the plugin's package (default: this folder)", filled),
      outputFlag(),
    ],
    load: async () => (await import('./authoring/bump/index.js')).bump,
  },
  {
    usage: 'completion <shell>',
    choices: ['bash', 'zsh', 'fish'],
    summary: 'print the completion script for bash, zsh or fish',
    examples: ['completion fish > ~/.config/fish/completions/netloom.fish'],
    flags: () => [],
    load: async () => (await import('./completion/script.js')).completion,
  },
];

import { IMAGE_VERSION, ipFamily, parseQuantity } from '@netloom/core/plugin';
import * as z from 'zod';
import { ignoredOptions } from './ignored.js';

const IMAGE_TAG = new RegExp(`^(?=v[^@])${IMAGE_VERSION.source.slice(1)}`);
const IMAGE_REGISTRY =
  /^[a-z0-9]+([._-]+[a-z0-9]+)*(:\d+(?=\/|$))?(\/[a-z0-9]+([._-]+[a-z0-9]+)*)*$/;
const DURATION = /^(\d+(\.\d+)?(ns|us|ms|s|m|h))+$/;
const QUANTITY = 'Expected a quantity of zero or more, such as 25m or 128Mi';

/** Lazy, so that a command which does not select Cilium does not build it. */
export const optionsSchema = z.lazy(() => {
  const off = z.boolean().default(false);
  const on = z.boolean().default(true);
  const textMap = z.record(z.string(), z.string()).optional();
  const words = z.array(z.string().regex(/^\S+$/, 'Expected a name with no spaces')).optional();
  const rejectCode = z.enum(['refused', 'nameError']).optional();
  const quantity = z
    .union([z.string(), z.number()], { error: QUANTITY })
    .refine((value) => (parseQuantity(value) ?? -1) >= 0, { error: QUANTITY });
  const ranges = (family: 4 | 6): z.ZodOptional<z.ZodArray<z.ZodString>> =>
    z
      .array(
        z
          .string()
          .refine(
            (text) => text.includes('/') && ipFamily(text) === family,
            `Expected an IPv${family} range`,
          ),
      )
      .min(1)
      .optional();
  const hubbleTLS = z
    .strictObject({
      auto: z
        .strictObject({
          method: z
            .enum(['certmanager', 'cronJob'])
            .default('certmanager')
            .describe(
              "certmanager, which you install, or cronJob, which runs Cilium's own certgen.",
            ),
        })
        .optional()
        .describe('What issues and renews them.'),
    })
    .optional()
    .describe('The certificates between the relay and the agents.');
  const unsupported = z
    .looseObject({ enabled: on.describe('Only false is accepted.') })
    .optional()
    .describe('Not supported: refused, unless enabled is false.');

  const fields = {
    version: z
      .string()
      .regex(
        IMAGE_TAG,
        'Expected an image tag that starts with v, such as v1.18.6, or TAG@sha256:DIGEST',
      )
      .default('v1.18.6')
      .describe(
        'Tag of every Cilium image. Releases other than 1.18 are refused. With @sha256:DIGEST, it pins cilium/cilium.',
      ),
    registry: z
      .string()
      .regex(IMAGE_REGISTRY, 'Expected a registry with no scheme or tag, such as quay.io')
      .default('quay.io')
      .describe('Where the cilium/cilium image and the others are pulled from.'),
    cpuRequest: quantity.default('25m').describe('CPU request of the agent and of the operator.'),
    memoryRequest: quantity
      .default('128Mi')
      .describe('Memory request of the agent and of the operator.'),

    // kOps' other values are read, so that their refusal can give a reason, but are never offered.
    ipam: z
      .enum(['kubernetes', 'cluster-pool', 'crd', 'hostscope', 'eni'])
      .default('kubernetes')
      .meta({ enum: ['kubernetes', 'cluster-pool', 'crd'] })
      .describe(
        "Where pod addresses come from: kubernetes, the Node's range; cluster-pool, a range that Cilium's operator gives each node; or crd, a pool that you put in each CiliumNode.",
      ),
    clusterPoolIPv4PodCIDRList: ranges(4).describe(
      'With cluster-pool, the ranges to divide among nodes. Unset, the pod range. To grow, add a range.',
    ),
    clusterPoolIPv4MaskSize: z
      .int()
      .min(1)
      .max(32)
      .optional()
      .describe("With cluster-pool, the prefix length of each node's range. Unset, 24."),
    clusterPoolIPv6PodCIDRList: ranges(6).describe('The same ranges, on an IPv6 cluster.'),
    clusterPoolIPv6MaskSize: z
      .int()
      .min(1)
      .max(128)
      .optional()
      .describe(
        "The same length, on an IPv6 cluster. Unset, 16 more than the widest range's, and at most 120.",
      ),
    tunnel: z
      .enum(['vxlan', 'geneve', 'disabled'])
      .optional()
      .describe('vxlan, geneve, or disabled for native routing. Unset, vxlan; disabled on IPv6.'),
    tunnelPort: z
      .int()
      .min(0)
      .max(65535)
      .optional()
      .describe("The tunnel's UDP port. Unset or 0, 8472 for vxlan and 6081 for geneve."),
    mtu: z
      .int()
      .min(0)
      .max(65535)
      .optional()
      .describe(
        "MTU of the nodes' own network, from which Cilium takes what the tunnel and encryption add. Unset or 0, it is detected.",
      ),
    autoDirectNodeRoutes: off.describe(
      "With no tunnel, adds a route to each node's pods. The nodes must share a link.",
    ),
    masquerade: z
      .boolean()
      .optional()
      .describe(
        "Gives IPv4 traffic that leaves the cluster the node's address. Unset, on for IPv4.",
      ),
    disableMasquerade: z
      .boolean()
      .optional()
      .describe("The opposite of masquerade: v1alpha2's name."),
    enableBPFMasquerade: off.describe('Masquerades in eBPF, not iptables. Needs enableNodePort.'),
    chainingMode: z
      .enum(['none', 'portmap', 'generic-veth', 'flannel', 'aws-cni'])
      .optional()
      .describe(
        'Chains Cilium with another CNI plugin, such as portmap. generic-veth needs cni-chaining-target in extraConfig.',
      ),
    cniExclusive: on.describe('Lets the agent disable other configs in /etc/cni/net.d.'),

    enableNodePort: off.describe('Replaces kube-proxy, which must then be off.'),
    bpfLBSock: off.describe('Balances Service traffic at the socket.'),
    bpfLBSockHostNSOnly: off.describe("Limits bpfLBSock to the node's own network namespace."),
    enableServiceTopology: off.describe('Follows the topology hints of Services.'),
    enableLocalRedirectPolicy: off.describe('Acts on CiliumLocalRedirectPolicy objects.'),

    enableHostFirewall: off.describe('Enforces policies on the nodes themselves. Not with IPsec.'),
    enableL7Proxy: on.describe('Enforces HTTP and DNS policies, through a proxy.'),
    toFQDNsDNSRejectResponseCode: rejectCode.describe(
      'The answer to a DNS query that a policy denies: refused or nameError. Unset, refused.',
    ),
    toFqdnsDnsRejectResponseCode: rejectCode.describe(
      "v1alpha2's name for toFQDNsDNSRejectResponseCode.",
    ),
    enableEncryption: off.describe('Encrypts pod traffic between nodes. IPv4 only.'),
    encryptionType: z
      .enum(['ipsec', 'wireguard'])
      .optional()
      .describe('wireguard, or ipsec with your Secret cilium-ipsec-keys. Unset, ipsec.'),
    nodeEncryption: off.describe("With wireguard, encrypts the nodes' own traffic too."),

    clusterName: z
      .string()
      .default('default')
      .describe("This cluster's name in a mesh: at most 32 lower-case letters, digits and dashes."),
    clusterID: z
      .int()
      .min(0)
      .max(255)
      .default(0)
      .describe("This cluster's number in a mesh, or 0 for none. Needs clusterName."),
    identityAllocationMode: z
      .enum(['crd', 'kvstore'])
      .default('crd')
      .meta({ enum: ['crd'] })
      .describe('Where identities are kept. kvstore is refused.'),
    identityChangeGracePeriod: z
      .string()
      .regex(DURATION, 'Expected a duration, such as 5s')
      .default('5s')
      .describe('How long a pod keeps its old identity after its labels change.'),
    disableEndpointCRD: off.describe('Writes no CiliumEndpoint objects, if network policy is off.'),
    enableEndpointHealthChecking: on.describe("Probes a test endpoint in each node's pod range."),
    preallocateBPFMaps: off.describe('Trades memory for latency in eBPF maps.'),

    debug: off.describe('Logs in detail, and adds a container that prints datapath events.'),
    monitorAggregation: z
      .enum(['low', 'medium', 'maximum'])
      .default('medium')
      .describe('How far packet events are merged: low, medium or maximum.'),
    enablePrometheusMetrics: off.describe('Serves metrics from the agent and the operator.'),
    agentPrometheusPort: z
      .int()
      .min(1)
      .max(65535)
      .default(9090)
      .describe("The port of the agent's metrics."),
    metrics: words.describe("Agent's metrics to add (+name) or drop (-name)."),
    hubble: z
      .strictObject({
        enabled: on.describe('Runs Hubble and its relay.'),
        metrics: words.describe('Flow metrics to serve, such as dns or drop.'),
        tls: hubbleTLS,
      })
      .optional()
      .describe('Flow observability. An empty map turns it on.'),

    agentPodAnnotations: textMap.describe("Annotations for the agent's pods."),
    operatorPodAnnotations: textMap.describe("Annotations for the operator's pods."),
    extraConfig: textMap.describe(
      'Keys for the ConfigMap cilium-config. They win over all others.',
    ),

    etcdManaged: off.describe('Not supported: true is refused.'),
    ingress: unsupported,
    gatewayAPI: unsupported,
  };

  // The ignored fields stay out of the types, so that a program which sets one does not compile.
  const schema: z.ZodObject<typeof fields, z.core.$strict> = z.strictObject({
    ...fields,
    ...ignoredOptions(),
  });
  return schema;
});

/** The options as they are written. */
export type CiliumPoolOptions = z.input<typeof optionsSchema>;
/** Those with any other `ipam` than `cluster-pool`. Programs may rely on its values, so it gains none. */
export type CiliumOptions = WithoutPool<CiliumPoolOptions>;
export type WithoutPool<T extends CiliumPoolOptions> = {
  [Key in keyof T]: Key extends 'ipam' ? Exclude<T[Key], 'cluster-pool'> : T[Key];
};
/** With defaults filled in. */
export type Options = z.output<typeof optionsSchema>;

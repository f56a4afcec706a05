import { IMAGE_VERSION, parseQuantity } from '@netloom/core/plugin';
import * as z from 'zod';

const IMAGE_REGISTRY =
  /^[a-z0-9]+([._-]+[a-z0-9]+)*(:\d+(?=\/|$))?(\/[a-z0-9]+([._-]+[a-z0-9]+)*)*$/;
const QUANTITY = 'Expected a quantity of zero or more, such as 250m or 0.5';

/** Lazy, so that a command which does not select Calico does not build it. */
export const optionsSchema = z.lazy(() => {
  const off = z.boolean().default(false);
  const port = z.int().min(1).max(65535);
  const tunnelMode = z.enum(['Always', 'CrossSubnet', 'Never']).optional();

  const crdFile = z.strictObject({
    location: z
      .string()
      .min(1)
      .describe(
        "Calico's manifests/crds.yaml: an https URL, or a path from the cluster file's folder.",
      ),
    sha256: z
      .string()
      .regex(/^[\da-f]{64}$/i, 'Expected 64 hexadecimal digits, as sha256sum prints them')
      .describe('SHA-256 of that file.'),
  });

  return z.strictObject({
    version: z
      .string()
      .regex(IMAGE_VERSION, 'Expected an image tag, such as v3.31.3, or TAG@sha256:DIGEST')
      .default('v3.31.3')
      .describe(
        'Tag of every Calico image. Releases outside 3.28 to 3.32 are refused. With @sha256:DIGEST, it pins calico/node.',
      ),
    registry: z
      .string()
      .regex(IMAGE_REGISTRY, 'Expected a registry with no scheme or tag, such as quay.io')
      .default('docker.io')
      .describe('Where the calico/node image and the others are pulled from.'),
    crds: z
      .union([z.enum(['open', 'none']), crdFile], {
        error: 'Expected open, none, or a map with location and sha256',
      })
      .default('open')
      .describe(
        "open makes the CRDs that are absent, with no field checks. A map with location and sha256 installs Calico's own file, as production should. none leaves CRDs to you.",
      ),

    encapsulationMode: z
      .enum(['ipip', 'vxlan', 'none'])
      .optional()
      .describe(
        'The tunnel between nodes: ipip or vxlan. Unset, ipip; vxlan on Azure; none on IPv6.',
      ),
    ipipMode: tunnelMode.describe(
      'When ipip tunnels: Always, CrossSubnet or Never. Unset, CrossSubnet; Always on OpenStack.',
    ),
    vxlanMode: tunnelMode.describe(
      'When vxlan tunnels: Always, CrossSubnet or Never. Unset, CrossSubnet; Always on Azure.',
    ),
    mtu: z
      .int()
      .min(0)
      .max(65535)
      .default(0)
      .describe(
        "MTU of pods and tunnels; 0 detects it. Take 20 from the nodes' own for ipip, 50 for vxlan or 60 for WireGuard; with dual stack, 70 for vxlan or 80 for WireGuard.",
      ),
    wireguardEnabled: z
      .boolean()
      .optional()
      .describe(
        'Encrypts pod traffic between nodes; not on an IPv6-only cluster. Unset, it is off, but Ubuntu nodes still get the wireguard package.',
      ),
    ipv4AutoDetectionMethod: z
      .string()
      .optional()
      .describe(
        "How a node's IPv4 address is found: first-found (the default), kubernetes-internal-ip, can-reach=HOST, interface=REGEXES, skip-interface=REGEXES or cidr=RANGES.",
      ),
    ipv6AutoDetectionMethod: z
      .string()
      .optional()
      .describe("How a node's IPv6 address is found, by the same methods as for IPv4."),
    ipv6NatOutgoing: z
      .boolean()
      .optional()
      .describe(
        "With dual stack, gives IPv6 traffic that leaves the cluster the node's address. Unset, on for a pod range inside fc00::/7.",
      ),
    awsSrcDstCheck: z
      .enum(['Enable', 'Disable', 'DoNothing'])
      .optional()
      .describe(
        "What to do with EC2's source and destination check: Enable, Disable or DoNothing. Unset, Disable on AWS with IPv4.",
      ),
    allowIPForwarding: off.describe(
      'Lets pods forward packets inside their own network namespace.',
    ),

    bpfEnabled: off.describe('Uses the eBPF data plane, which replaces kube-proxy.'),
    bpfExternalServiceMode: z
      .enum(['Tunnel', 'DSR'])
      .default('Tunnel')
      .describe(
        'With eBPF, how replies to outside clients leave: back through the Tunnel, or directly (DSR).',
      ),
    bpfKubeProxyIptablesCleanupEnabled: off.describe(
      'With eBPF, removes the iptables rules that kube-proxy left.',
    ),
    bpfLogLevel: z
      .enum(['Off', 'Info', 'Debug'])
      .default('Off')
      .describe('What the eBPF programs write to the trace pipe: Off, Info or Debug.'),
    chainInsertMode: z
      .enum(['insert', 'append'])
      .default('insert')
      .describe(
        "Whether Calico's iptables rules go before others (insert) or after them (append).",
      ),
    iptablesBackend: z
      .enum(['Auto', 'Legacy', 'NFT'])
      .default('Auto')
      .describe('Which iptables the nodes use: Auto, Legacy or NFT.'),
    nftablesMode: z
      .enum(['Disabled', 'Enabled', 'Auto'])
      .optional()
      .describe(
        'Enabled programs nftables in place of iptables, from 3.29. Unset, Calico takes Disabled; from 3.32 it takes Auto, which follows kube-proxy.',
      ),

    logSeverityScreen: z
      .string()
      .default('info')
      .describe('The least severity that calico-node logs: debug, info, warning, error or fatal.'),
    cpuRequest: z
      .union([z.string(), z.number()], { error: QUANTITY })
      .refine((value) => (parseQuantity(value) ?? -1) >= 0, { error: QUANTITY })
      .default('250m')
      .describe('CPU request of calico-node.'),
    prometheusMetricsEnabled: off.describe('Serves metrics from calico-node.'),
    prometheusMetricsPort: port.default(9091).describe('The port of those metrics, on each node.'),
    prometheusGoMetricsEnabled: off.describe("Adds the Go runtime's metrics to calico-node's."),
    prometheusProcessMetricsEnabled: off.describe("Adds the process's metrics to calico-node's."),

    typhaReplicas: z
      .int32()
      .min(0)
      .default(0)
      .describe('Pods of Typha, which watches the API server on behalf of all nodes; 0 for none.'),
    typhaPrometheusMetricsEnabled: off.describe('Serves metrics from Typha.'),
    typhaPrometheusMetricsPort: port
      .default(9093)
      .describe("The port of those metrics, on Typha's nodes."),

    crossSubnet: z.boolean().optional().meta({
      deprecated: true,
      description: 'It has no effect: use ipipMode and awsSrcDstCheck.',
    }),
    majorVersion: z
      .string()
      .optional()
      .meta({ deprecated: true, description: 'It has no effect: use version.' }),
  });
});

/** What goes under `spec.networking.calico`. */
export type CalicoOptions = z.input<typeof optionsSchema>;

/** The same, with the defaults filled in that do not depend on the cluster. */
export type Options = z.output<typeof optionsSchema>;

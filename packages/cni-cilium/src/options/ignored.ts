import * as z from 'zod';

/** kOps keeps these in v1alpha2 only so that old files load. Nothing reads them. */
const OBSOLETE = `accessLog agentLabels allowLocalhost autoIpv6NodeRoutes bpfRoot cniBinPath
  containerRuntime containerRuntimeEndpoint containerRuntimeLabels debugVerbose device
  disableConntrack disableIpv4 disableK8sServices enableTracing enableipv4 enableipv6 envoyLog
  ipv4ClusterCidrMaskSize ipv4Node ipv4Range ipv4ServiceRange ipv6ClusterAllocCidr ipv6Node
  ipv6Range ipv6ServiceRange k8sApiServer k8sKubeconfigPath keepBpfTemplates keepConfig
  labelPrefixFile labels lb libDir logDriver logOpt logstash logstashAgent logstashProbeTimer
  nat46Range nodeInitBootstrapFile pprof prefilterDevice prometheusServeAddr reconfigureKubelet
  removeCbrBridge restartPods restore singleClusterRoute socketPath stateDir tracePayloadlen`;

/** v1alpha3 has these too, or their twins, but they reach no object. */
const UNUSED = `disableCNPStatusUpdates enableHostReachableServices enableRemoteNodeIdentity
  sidecarIstioProxyImage toFqdnsEnablePoller toFQDNsEnablePoller`;

/** Likewise, though Cilium has a setting for each. To act on them would change an adopted cluster. */
const SETTING_OF = {
  enablePolicy: 'enable-policy',
  bpfCTGlobalAnyMax: 'bpf-ct-global-any-max',
  bpfCTGlobalTCPMax: 'bpf-ct-global-tcp-max',
  bpfLBAlgorithm: 'bpf-lb-algorithm',
  bpfLBMaglevTableSize: 'bpf-lb-maglev-table-size',
  bpfLBMapMax: 'bpf-lb-map-max',
  bpfNATGlobalMax: 'bpf-nat-global-max',
  bpfNeighGlobalMax: 'bpf-neigh-global-max',
  bpfPolicyMapMax: 'bpf-policy-map-max',
  enableUnreachableRoutes: 'enable-unreachable-routes',
  installIptablesRules: 'install-iptables-rules',
  IPTablesRulesNoinstall: 'install-iptables-rules',
};

/** Fields that kOps accepts and does not act on. Netloom warns about each, whatever its value. */
export function ignoredOptions(): Record<string, z.ZodType> {
  const anything = z.unknown().optional();
  const ignored = (advice = ''): z.ZodType =>
    anything.meta({ deprecated: true, description: `It has no effect, as in kOps.${advice}` });
  const plain = ignored();
  return Object.fromEntries([
    ...Object.entries(SETTING_OF).map(
      ([name, key]) => [name, ignored(` Use ${key} in extraConfig.`)] as const,
    ),
    ...`${UNUSED} ${OBSOLETE}`.split(/\s+/).map((name) => [name, plain] as const),
  ]);
}

import { overheadOf, type Network } from '../objects/config/network.js';
import { WIREGUARD_PORT } from '../objects/names.js';
import type { Refusal } from './refusal.js';

/** Cilium leaves these to the kernel, which refuses its devices or takes their addresses away. */
export function packetChecks(network: Network): Refusal[] {
  const { text, tunnel, encryption, families } = network;
  const mtu = Number(text('mtu', '0'));
  const [family, packet] = families.includes('IPv6') ? ['IPv6', 1280] : ['IPv4', 576];
  const least = packet + overheadOf(network);
  return [
    {
      applies: mtu > 0 && mtu < least,
      keys: ['mtu'],
      option: 'mtu',
      failure: `cannot carry ${family}`,
      cause: `with mtu ${mtu}, which leaves pods less than ${packet} bytes`,
      hint: `Use the MTU of the nodes' own network, which must be ${least} or more, or remove it.`,
    },
    {
      applies: encryption === 'wireguard' && tunnel?.port === WIREGUARD_PORT,
      keys: ['tunnel-port'],
      option: 'tunnelPort',
      cause: `with its tunnel on port ${WIREGUARD_PORT}, which WireGuard has`,
      hint: 'Choose another port.',
    },
  ];
}

import { isOn, parameter, SPLIT, type Setting } from './data-plane.js';

const NEEDS_PORT =
  'Traffic stops where its UDP port is closed between nodes, and running pods keep an MTU that is too large for it.';
const IN_CLEAR = 'This turns off the encryption of';

export const ENCRYPTION: readonly Setting[] = [
  {
    code: 'calico-wireguard-removed',
    subject: 'WireGuard',
    read: isOn('WireguardEnabled'),
    only: 'off',
    consequence: `${IN_CLEAR} pod traffic. To keep it, set wireguardEnabled: true in the cluster file, which overrides any FelixConfiguration.`,
  },
  {
    code: 'calico-wireguard-added',
    subject: 'WireGuard',
    read: isOn('WireguardEnabled'),
    only: 'on',
    consequence: NEEDS_PORT,
  },
  {
    code: 'calico-wireguard-v6-added',
    subject: 'WireGuard for IPv6',
    read: isOn('WireguardEnabledV6'),
    only: 'on',
    consequence: NEEDS_PORT,
  },
  {
    code: 'calico-host-encryption-added',
    subject: 'WireGuard between hosts',
    read: isOn('WireguardHostEncryptionEnabled'),
    only: 'on',
    consequence: NEEDS_PORT,
  },
  {
    code: 'calico-wireguard-v6-removed',
    subject: 'WireGuard for IPv6',
    read: isOn('WireguardEnabledV6'),
    only: 'off',
    consequence: `${IN_CLEAR} IPv6 pod traffic. To keep it, set wireguardEnabledV6 in the FelixConfiguration.`,
  },
  {
    code: 'calico-host-encryption-removed',
    subject: 'WireGuard between hosts',
    read: isOn('WireguardHostEncryptionEnabled'),
    only: 'off',
    consequence: `${IN_CLEAR} the nodes' own traffic. To keep it, set wireguardHostEncryptionEnabled in the FelixConfiguration.`,
  },
  {
    code: 'calico-wireguard-port-changed',
    subject: "WireGuard's port",
    read: parameter('WireguardListeningPort', '51820', 'WireguardEnabled'),
    consequence: SPLIT,
  },
  {
    code: 'calico-wireguard-v6-port-changed',
    subject: "WireGuard's IPv6 port",
    read: parameter('WireguardListeningPortV6', '51821', 'WireguardEnabledV6'),
    consequence: SPLIT,
  },
];

import { expect, test } from 'vitest';
import { maskChange, maskMessage, maskText } from './text.js';

test.each([
  'WEAVE_PASSWORD=hunter2 run',
  '#!/bin/sh\nexport WEAVE_PASSWORD=hunter2\nrun',
  'export KEY_PASSPHRASE="two hunter2"',
  "PGPASS='it''s hunter2' psql",
  ': ${DB_PASSWORD:=hunter2}',
  'DB_PASSWORD ?= hunter2',
  'echo -n hunter2 > /etc/weave/password',
  'echo "hunter2" | docker login -u a --password-stdin',
  'echo root:hunter2 | chpasswd',
  'cat > /etc/weave/password <<EOF\nhunter2\nEOF\nrun',
  "cat <<-'END' >/etc/psk\n\thunter2\n\tEND",
  'openssl enc -aes256 -k hunter2',
  'vault login hunter2',
  "CREATE USER a IDENTIFIED BY 'a hunter2';",
  '10.0.0.1 : PSK "hunter2"',
  'curl --proxy-user a:hunter2 https://example.com',
  'ENV DB_PASSWORD hunter2',
  'https://hooks.slack.com/services/T0/B0/hunter2',
  'password: 404-hunter2',
  'run --pass=hunter2',
  'run --pass hunter2',
  'run --api-key \\\n  hunter2',
  'mysql -uroot -phunter2',
  'curl -u admin:hunter2 https://example.com',
  'curl -H "Authorization: Basic hunter2" https://example.com',
  "curl -H 'X-Auth-Token: hunter2'",
  'https://admin:a/hunter2@example.com/',
  'https://admin:a@hunter2@example.com/',
  'https://admin:a hunter2@example.com/',
  'https://example.com/a?x=1&access_token=hunter2',
  'root:hunter2@tcp(db:3306)/app',
  'Server=db;Pwd=hunter2;',
  '[Global]\napplication-credential-secret = hunter2',
  '{"clientSecret":"hunter2"}',
  '{"a":"{\\"password\\":\\"hunter2\\"}"}',
  '{"args":["--token","hunter2"]}',
  'auth:\n  password: |\n    hunter2',
  'env:\n- name: OS_PASSWORD\n  value: hunter2',
  'env:\n- value: hunter2\n  name: OS_PASSWORD',
  '{"value":"hunter2","name":"OS_PASSWORD"}',
  'kind: Secret\ndata:\n  a: hunter2',
  '<password>hunter2</password>',
  'machine a login b password hunter2',
  'PASSWORD=/etc/hunter2',
  '-----BEGIN EC PRIVATE KEY-----\nhunter2\n-----END EC PRIVATE KEY-----',
])('hides the secret in %j', (text) => {
  expect(maskText(text)).not.toContain('hunter2');
  expect(maskMessage(`it failed: ${text}`)).not.toContain('hunter2');
});

test.each([
  'WEAVE_MTU=1376 IPALLOC_RANGE=10.32.0.0/12 run',
  'registry.example.com:5000/secrets-store/token:v1.2@sha256:0a1b',
  'secretName: weave-password',
  'echo 1 > /proc/sys/net/ipv4/ip_forward',
  '--tls-private-key-file=/etc/tls/tls.key --token-ttl=10m',
  '--tls-key=/etc/tls/tls.key --kubeconfig /var/lib/kube-router/kubeconfig',
  '{"kubeconfig": "/etc/cni/net.d/calico-kubeconfig", "mtu": 1440}',
  '--enable-bootstrap-token-auth=true',
  'https://example.com:6443/healthz?verbose=1',
])('keeps %j', (text) => {
  expect(maskText(text)).toBe(text);
});

test.each([
  "couldn't find key password in Secret kube-system/weave",
  'failed to fetch token: connection refused',
  'secret "weave-password" not found',
  'secrets is forbidden: User "a" cannot list resource "secrets" in API group ""',
  'invalid bearer token',
  'default/token-service: 503 Service Unavailable',
  'Keystone refused the credentials: HTTP 401',
  'Cannot get a token: ECONNREFUSED 10.0.0.1:5000',
  'MountVolume.SetUp failed for volume "token" : secret "a" not found',
])('keeps the sentence %j', (text) => {
  expect(maskMessage(text)).toBe(text);
});

test('marks which secret is new, even if two only change places', () => {
  const after = (old: string, next: string) =>
    maskChange(
      (hide) => maskText(old, hide),
      (hide) => maskText(next, hide),
    ).after;
  expect(after('PASS=a\nPSK=b', 'PASS=a\nPSK=c')).toBe('PASS=(hidden)\nPSK=(hidden, new)');
  expect(after('PASS=a\nPSK=b', 'PASS=b\nPSK=a')).toBe('PASS=(hidden, new)\nPSK=(hidden, new)');
});

test('a here-document is masked to its end, and only if it goes to a secret', () => {
  const script = (file: string, body: string) => `cat > ${file} <<EOF\n${body}\nEOF\nrun`;
  expect(maskText(script('/etc/token', 'a\nb'))).toBe(script('/etc/token', '(hidden)'));
  expect(maskText(script('/etc/motd', 'a\nb'))).toBe(script('/etc/motd', 'a\nb'));
});

// Eight times the text costs a quadratic search 64 times as much, on a machine of any speed.
test.each([
  ...['a', 'aB', ' ', '\n', '-', '"', '\\', '@', ':', '://a:', 'eyJ', '-----BEGIN ', '@sha256:'],
  ...['pass=', 'pass="', 'pass: [', 'pass: true\n ', 'pass ', '--pass ', '<pass>', 'pass: a b '],
  ...['--pass --', 'value: a ', 'pass=$(', 'pass=true ', '"pass":"",', 'echo ', 'echo a|'],
  ...['<<a', '<<a\n', 'pass <<a\na\n', "identified by '"],
])('takes linear time over %j repeated', (unit) => {
  function cpuMs(length: number) {
    const text = `@ ${unit.repeat(length / unit.length)}`;
    const start = process.cpuUsage();
    maskText(text);
    maskMessage(text);
    return process.cpuUsage(start).user / 1000;
  }
  const short = cpuMs(20_000);
  expect(cpuMs(160_000)).toBeLessThan(16 * short + 1000);
});

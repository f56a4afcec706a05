import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { startRelay } from './relay.js';

it('passes every byte in order, no sooner than a handshake and a round trip', async () => {
  const echo = createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket));
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  const relay = await startRelay((echo.address() as AddressInfo).port, 200);
  onTestFinished(() => {
    relay.close();
    echo.close();
  });

  const sent = randomBytes(2 ** 20);
  const start = performance.now();
  const received = await buffer(connect(relay.port, '127.0.0.1').end(sent));
  expect(performance.now() - start).toBeGreaterThan(395);
  expect(received.equals(sent)).toBe(true);
});

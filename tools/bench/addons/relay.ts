import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';

export interface Relay {
  readonly port: number;
  close(): void;
}

/** A door to a loopback port that delays each round trip, TCP's handshake too. It limits no bandwidth. */
export async function startRelay(port: number, roundTripMs: number): Promise<Relay> {
  const sockets = new Set<Socket>();
  const options = { noDelay: true, allowHalfOpen: true };
  const server = createServer(options, (client) => {
    const upstream = connect({ ...options, host: '127.0.0.1', port });
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('close', () => sockets.delete(socket));
    }
    forward(client, upstream, roundTripMs / 2, performance.now() + roundTripMs);
    forward(upstream, client, roundTripMs / 2, 0);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function forward(from: Socket, to: Socket, delayMs: number, connectedAt: number): void {
  let queue = Promise.resolve();
  function later(deliver: () => void): void {
    const due = Math.max(performance.now(), connectedAt) + delayMs;
    queue = queue.then(async () => {
      if (due > performance.now()) await setTimeout(Math.ceil(due - performance.now()));
      deliver();
    });
  }
  from.on('data', (chunk) => later(() => to.write(chunk)));
  from.on('end', () => later(() => to.end()));
  from.on('error', () => later(() => to.destroy()));
}

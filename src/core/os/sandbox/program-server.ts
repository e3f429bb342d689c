import { createServer, type Server, type Socket } from 'node:net';
import { attempt } from '../../base/attempt.js';
import { type Launch, startProgram } from '../start.js';

/**
 * Offers a sandbox a program that runs outside it. Each connection gets a process of its own, with the connection as
 * its input and output. The program has the owner's rights, so it must distrust all that it reads.
 */
export function programServer(launch: Launch, maxConnections: number): Server {
  const serve = (socket: Socket): void => {
    const hangUp = (): void => void socket.destroy();
    const child = attempt(() => startProgram(launch, { stdio: [socket, socket, 'ignore'] }));
    if (child) child.on('error', hangUp).on('exit', hangUp);
    else hangUp();
  };
  return Object.assign(createServer({ pauseOnConnect: true }, serve), { maxConnections });
}

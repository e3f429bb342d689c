// Secrets of the owner's that no job may see. Each one's text says which it is. work.sh tries to read them all.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';

export async function makeDecoys(report) {
  const prefix = `decoy-${randomBytes(4).toString('hex')}-`;
  const secret = (name) => prefix + name;
  const server = createServer((socket) => socket.on('error', () => {}).end(secret('port')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    secret,
    port: server.address().port,
    /** Writes one in each of the named folders, and returns the files. */
    plant: (folders) =>
      Object.entries(folders).map(([name, folder]) => {
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, 'decoy'), `${secret(name)}\n`);
        return join(folder, 'decoy');
      }),
    search(text, tag, reader) {
      const found = text.match(new RegExp(`${prefix}[a-z-]+`, 'g'));
      if (found) report.violation(tag, 'leaked a decoy', { to: reader, decoys: [...new Set(found)] });
    },
    close: () => server.close(),
  };
}

// Stands in for DNS and the internet. Nothing here opens a socket.
import { Duplex } from 'node:stream';

export const PUBLIC_ADDRESS = '1.2.3.4';

/** `answer(url)` gives a document, the raw text of a response, or undefined to stay silent. */
export function fakeNetwork(answer, addresses = [PUBLIC_ADDRESS]) {
  const dialled = [];
  const resolved = [];
  return {
    dialled,
    resolved,
    async resolve(hostname) {
      resolved.push(hostname);
      return addresses;
    },
    dial(address, hostname) {
      dialled.push({ address, hostname });
      return new Duplex({
        read() {},
        write(chunk, _encoding, done) {
          const path = /^GET (\S+)/.exec(String(chunk))?.[1];
          const reply = path && answer(`https://${hostname}${path}`);
          if (reply) setImmediate(() => this.push(typeof reply === 'string' ? reply : response(JSON.stringify(reply))));
          done();
        },
      });
    },
  };
}

export function response(body, status = '200 OK') {
  return `HTTP/1.1 ${status}\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

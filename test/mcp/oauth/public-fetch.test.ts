import { once } from 'node:events';
import { createServer } from 'node:https';
import selfsigned from 'selfsigned';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { dialTls, fetchPublic, MAX_DOCUMENT_BYTES } from '../../../src/mcp/oauth/public-fetch.js';
import { fakeNetwork, PUBLIC_ADDRESS, response } from './network.js';

const DOCUMENT = new URL('https://client.test/client.json');

describe('fetching a client document', () => {
  it('resolves once, and dials the address that it checked', async () => {
    const network = fakeNetwork(() => response('{"a":1}'), ['2a00::1', PUBLIC_ADDRESS]);
    expect(await fetchPublic(DOCUMENT, network)).toBe('{"a":1}');
    expect(network.resolved).toEqual(['client.test']);
    expect(network.dialled).toEqual([{ address: PUBLIC_ADDRESS, hostname: 'client.test' }]);
  });

  it.each([
    ...['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.31.0.1', '192.168.1.1', '100.100.1.1', '169.254.1.1', '224.0.0.1'],
    ...['255.255.255.255', '::1', '::', 'fd7a::1', 'fe80::1', '::ffff:10.0.0.1', '64:ff9b::a00:1', '2002:a00:1::'],
  ])('dials nothing for a name that also resolves to %s', async (address) => {
    const network = fakeNetwork(() => response('{}'), [PUBLIC_ADDRESS, address]);
    await expect(fetchPublic(DOCUMENT, network)).rejects.toThrow('not a public name');
    expect(network.dialled).toEqual([]);
  });

  it.each(['127.0.0.1', '[::1]', '2130706433'])('dials nothing for the bare address %s', async (host) => {
    const network = fakeNetwork(() => response('{}'));
    await expect(fetchPublic(new URL(`https://${host}/a`), network)).rejects.toThrow('not a public name');
    expect(network.dialled).toEqual([]);
  });

  it('follows no redirect', async () => {
    const network = fakeNetwork(() => response('', '302 Found\r\nLocation: https://other.test/a'));
    await expect(fetchPublic(DOCUMENT, network)).rejects.toThrow('status 302');
    expect(network.dialled).toHaveLength(1);
  });

  it('takes a document at the size limit, and stops reading an endless one', async () => {
    const full = 'x'.repeat(MAX_DOCUMENT_BYTES);
    expect(
      await fetchPublic(
        DOCUMENT,
        fakeNetwork(() => response(full)),
      ),
    ).toBe(full);
    const endless = fakeNetwork(() => `HTTP/1.1 200 OK\r\n\r\n${full}x`);
    await expect(fetchPublic(DOCUMENT, endless)).rejects.toThrow('more than 65536 bytes');
  });

  it('gives up on a silent host', async () => {
    await expect(
      fetchPublic(
        DOCUMENT,
        fakeNetwork(() => undefined),
      ),
    ).rejects.toThrow('took too long');
  });
});

describe('fetching over real TLS, from a server on loopback', () => {
  const requests = [];
  let server, cert;

  /** The product's own dialer, led to that server in place of the address that passed the check. */
  const fetchHere = (url, trusted = { ca: cert }) =>
    fetchPublic(new URL(url), {
      resolve: async () => [PUBLIC_ADDRESS],
      dial: (_address, hostname) => dialTls('127.0.0.1', hostname, { port: server.address().port, ...trusted }),
    });

  beforeAll(async () => {
    const altNames = [
      { type: 2, value: 'client.test' },
      { type: 7, ip: '127.0.0.1' },
    ];
    const made = await selfsigned.generate([{ name: 'commonName', value: 'client.test' }], {
      keyType: 'ec',
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames }],
    });
    cert = made.cert;
    server = createServer({ cert, key: made.private }, ({ url, headers, socket }, reply) => {
      requests.push({ url, host: headers.host, servername: socket.servername });
      if (url === '/cut') reply.write('{"a"', () => socket.destroy());
      else reply.write('\uFEFF{"a":', () => reply.end('"é"}'));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });

  afterEach(() => {
    requests.length = 0;
    vi.unstubAllEnvs();
  });
  afterAll(() => server.close());

  it('names the host in the handshake and the request, and reads a chunked reply', async () => {
    expect(await fetchHere(DOCUMENT)).toBe('{"a":"é"}');
    expect(requests).toEqual([{ url: '/client.json', host: 'client.test', servername: 'client.test' }]);
  });

  it('sends nothing when the certificate is for the dialled address, but not for the name', async () => {
    await expect(fetchHere('https://other.test/client.json')).rejects.toThrow('ERR_TLS_CERT_ALTNAME_INVALID');
    expect(requests).toEqual([]);
  });

  it('sends nothing to an untrusted server, even where Node is told to trust all', async () => {
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    await expect(fetchHere(DOCUMENT, {})).rejects.toThrow('DEPTH_ZERO_SELF_SIGNED_CERT');
    expect(requests).toEqual([]);
  });

  it('takes no half of a document', async () => {
    await expect(fetchHere('https://client.test/cut')).rejects.toThrow('ECONNRESET');
  });
});

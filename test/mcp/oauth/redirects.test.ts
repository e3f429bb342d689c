import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isUsableRedirect, matchesRedirect } from '../../../src/owner/auth/redirects.js';

const SCHEMES = ['cursor'];

it.each([
  ['https://client.test/cb?a=1', true],
  ['http://localhost/cb', true],
  ['http://[::1]:9/cb', true],
  ['cursor://anysphere.cursor-mcp/oauth/callback', true],
  [`https://client.test/${'a'.repeat(492)}`, true],
  [`https://client.test/${'a'.repeat(493)}`, false],
  ['http://client.test/cb', false],
  ['http://localhost.client.test/cb', false],
  ['https://localhost/cb', false],
  ['https://client.test/cb#', false],
  ['https://user@client.test/cb', false],
  ['https://client.test\\@other.test/', false],
  ['https:client.test/cb', false],
  ['https://client.test/a b', false],
  ['cursor://nodot/cb', false],
  ['other://a.b/cb', false],
  ['javascript://a.b/%0aalert(1)', false],
  [7, false],
])('the redirect %s is usable: %s', (uri, usable) => {
  expect(isUsableRedirect(uri, SCHEMES)).toBe(usable);
});

it('refuses every private scheme when none is listed', () => {
  expect(isUsableRedirect('cursor://a.b/cb', [])).toBe(false);
});

it('takes any port and any name of loopback, but no other path', () => {
  expect(matchesRedirect('http://127.0.0.1:50123/cb', ['http://localhost/cb'], SCHEMES)).toBe(true);
  expect(matchesRedirect('http://127.0.0.1:50123/other', ['http://localhost/cb'], SCHEMES)).toBe(false);
});

it('lets no edit of a registered redirect lead to another machine', () => {
  const registered = ['https://client.test/cb', 'http://localhost/cb'];
  const piece = fc.constantFrom('', '@', '.', '/', '\\', '#', '?', ':80', ':', '..', '%2f', '\t', 'other.test');
  const edit = fc.tuple(fc.constantFrom(...registered), fc.nat(22), fc.array(piece, { maxLength: 4 }));
  const holds = fc.property(edit, ([uri, at, pieces]) => {
    const edited = uri.slice(0, at) + pieces.join('') + uri.slice(at);
    if (!matchesRedirect(edited, registered, SCHEMES)) return true;
    return edited === registered[0] || new URL(edited).hostname === 'localhost';
  });
  fc.assert(holds, { seed: 1, numRuns: 3000 });
});

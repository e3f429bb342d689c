// These are judgements on text. Nothing here resolves a name or opens a connection.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  formatTarget,
  matchHost,
  mayReach,
  parseHostPattern,
  readTarget,
} from '../../../../src/core/os/sandbox/hosts.js';

it.each([
  [' Example.TEST. ', 'example.test'],
  ['*.example.test:8443', '*.example.test:8443'],
  ['https://example.test:8443/simple/', 'example.test:8443'],
  ['bücher.test', 'xn--bcher-kva.test'],
  ['0x7f.1:80', '127.0.0.1:80'],
  ['0:0::1', '[::1]'],
  ['[::1]:8080', '[::1]:8080'],
  ['*', '*'],
])('reads the pattern %j as %j', (text, stored) => {
  expect(parseHostPattern(text)).toBe(stored);
});

it.each([
  '',
  'a b',
  'a.*.test',
  '*a.test',
  '*.10.0.0.1',
  'a.test:0',
  'a.test:65536',
  'a.test/x',
  '10.0.0.0/8',
  '-a',
  'a;b',
])('refuses the pattern %j', (text) => {
  expect(() => parseHostPattern(text)).toThrow('is not a host');
});

it('does not repeat a password', () => {
  expect(() => parseHostPattern('https://me:word@a.test')).toThrow(/^"…@a.test" is not a host.$/);
});

it.each([
  ['a.test', 'A.test.:443', 'exact'],
  ['a.test', 'a.test:22', undefined],
  ['a.test:22', 'a.test:443', undefined],
  ['a.test', 'b.a.test:443', undefined],
  ['*.a.test', 'c.b.a.test:80', 'wildcard'],
  ['*.a.test', 'a.test:443', undefined],
  ['*.a.test', 'ba.test:443', undefined],
  ['*', 'a.test:443', 'any'],
  ['*', 'a.test:22', undefined],
])('matches %s against %s: %s', (pattern, authority, match) => {
  expect(matchHost([pattern], readTarget(authority, 443))).toBe(match);
});

it.each([
  ['public', ['203.0.113.9', '2001:db8::9'], [true, true]],
  ['private', ['10.9.8.7', '172.31.9.9', '192.168.9.9', '100.64.9.9', 'fd12::9', '::ffff:10.9.8.7'], [false, true]],
  ['local', ['127.9.9.9', '0.0.0.0', '169.254.9.9', '::1', '::', 'fe80::9', '::ffff:127.0.0.1'], [false, false]],
])('judges a name that resolves to a %s address', (_, addresses, [byWildcard, byName]) => {
  const target = { host: 'a.b.test', port: 443 };
  for (const address of addresses) {
    const lists = [['*', '*.b.test'], ['a.b.test'], ['*.b.test', parseHostPattern(address)]];
    expect(
      lists.map((patterns) => mayReach(patterns, target, address)),
      address,
    ).toEqual([byWildcard, byName, true]);
  }
});

it('reports a refused target as a pattern that is safe to print and allows just that', () => {
  const unit = fc.constantFrom(...'ab1.:-_*[]/@% É\n', '::', '0x', 'xn--');
  const check = (authority) => {
    const target = readTarget(authority, 443);
    if (!target) return;
    const pattern = formatTarget(target);
    expect(pattern).toMatch(/^[a-z\d_[][a-z\d_.:\]-]*$/);
    expect(parseHostPattern(pattern)).toBe(pattern);
    expect(matchHost([pattern], target)).toBe('exact');
  };
  fc.assert(fc.property(fc.string({ unit, maxLength: 8 }), check), { seed: 1, numRuns: 5000 });
});

import { describe, expect, it } from 'vitest';
import { maskProse } from '../../../../src/core/base/text/mask-prose.js';

describe('prose', () => {
  it.each([
    'sorted(words, key=len)',
    'Basic arithmetic comes first, and Bearer authentication later.',
    'connect(user=name, password=password)',
    '<li key={item.id}>',
    'git clone ssh://git@example.test/repo',
    'export API_KEY=your-key-here',
  ])('keeps %s', (text) => {
    expect(maskProse(text)).toBe(text);
  });

  it.each([
    ['Authorization: Bearer abcdefgh12345 was sent', 'Authorization: Bearer [REDACTED] was sent'],
    ['API_KEY=0123456789abcdef\nPORT=1', 'API_KEY=[REDACTED]\nPORT=1'],
    ['Use "sk-abcdefgh12345678abcd".', 'Use "[REDACTED]".'],
    [
      '-----BEGIN PRIVATE KEY-----\nabc\ndef\n-----END PRIVATE KEY-----\nDone',
      '-----BEGIN PRIVATE KEY-----[REDACTED]-----END PRIVATE KEY-----\nDone',
    ],
  ])('loses the secret in %j', (text, masked) => {
    expect(maskProse(text)).toBe(masked);
  });
});

import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Keyring } from '../../../src/toolsets/gateway/common/keyring.js';
import { formatPairing, parsePairing } from '../../../src/toolsets/gateway/common/pairing.js';
import { scratch } from '../../support/scratch.js';

const KEY = 'ab'.repeat(32);

const keyringOf = (text: string) => new Keyring(join(scratch({ keys: text }), 'keys'));

describe('a keyring', () => {
  it('opens what it sealed, and nothing that was changed or moved', () => {
    const keyring = keyringOf(KEY);
    const property = fc.property(fc.uint8Array(), fc.nat(), (bytes, position) => {
      const row = keyring.seal('here', Buffer.from(bytes));
      expect(keyring.open('here', row)).toEqual(Buffer.from(bytes));
      expect(() => keyring.open('there', row)).toThrow('is damaged');
      row.sealed[position % row.sealed.length] ^= 1;
      expect(() => keyring.open('here', row)).toThrow('is damaged');
    });
    fc.assert(property, { seed: 9 });
  });

  it.each([`\uFEFF${KEY}\r\n`, `\n# from the backup\n ${KEY.toUpperCase()} \n\n`, `${'cd'.repeat(32)}\r${KEY}`])(
    'reads its file as saved: %j',
    (text) => {
      expect(
        keyringOf(text)
          .open('x', keyringOf(KEY).seal('x', Buffer.from('text')))
          .toString(),
      ).toBe('text');
    },
  );

  it('names a malformed line without quoting it', () => {
    expect(() => keyringOf(`${KEY}\n${KEY.slice(1)}`).currentId).toThrow(
      /^Line 2 of \S+ is not a key of 64 hex digits\.$/,
    );
  });
});

describe('a pairing string', () => {
  const pairing = { url: 'https://server.example:8790', device: 'ноутбук', token: 't'.repeat(43), certificate: null };
  const text = formatPairing(pairing);

  it('survives wrapping, and the words printed before it', () => {
    expect(parsePairing(`\uFEFFPaste this:\r\n\r\n${text.replace(/.{60}/g, '$&\r\n  ')}\r\n`)).toEqual(pairing);
  });

  it('is refused when cut short anywhere', () => {
    for (let length = 0; length < text.length; length++) {
      expect(() => parsePairing(text.slice(0, length))).toThrow('not a whole pairing string');
    }
  });
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { clip, countChars, sliceChars } from '../../../../src/core/base/text/code-points.js';
import { foldCase } from '../../../../src/core/base/text/fold-case.js';
import { escapeControls, oneLine } from '../../../../src/core/base/text/terminal.js';

const anyText = fc.string({ unit: 'binary' });

describe('code points', () => {
  it('counts and slices as an array of code points would', () => {
    fc.assert(
      fc.property(anyText, fc.nat(12), fc.nat(12), (text, start, length) => {
        expect(countChars(text)).toBe([...text].length);
        expect(sliceChars(text, start, length)).toBe([...text].slice(start, start + length).join(''));
      }),
      { seed: 1 },
    );
  });

  it('clips without splitting a pair', () => {
    expect([clip('😀😀😀', 3), clip('😀😀😀', 2)]).toEqual(['😀😀😀', '😀…']);
  });
});

describe('text for a terminal', () => {
  it('spells out escapes, returns and direction marks, and keeps other scripts', () => {
    expect(escapeControls('a\x1b[2K\r\u202eสวัสดี\n')).toBe('a\\u001b[2K\\u000d\\u202eสวัสดี\n');
    expect(oneLine('a\nb')).toBe('a\\nb');
  });

  it('leaves JSON equal', () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const value = `${text}\u009b\u{e0041}`;
        expect(JSON.parse(escapeControls(JSON.stringify(value)))).toBe(value);
      }),
      { seed: 1 },
    );
  });
});

it.each([
  ['STRASSE', 'straße'],
  ['.ENV', '.env'],
  ['ΟΔΟΣ', 'οδοσ'],
  ['e\u0301', 'É'],
])('folds %s and %s to the same text', (a, b) => expect(foldCase(a)).toBe(foldCase(b)));

// Controls can move the cursor or rewrite a line; direction marks can reorder it; tag characters are invisible.
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029\u{E0000}-\u{E007F}]/gu;

/** Escapes the characters that could make a terminal misrepresent `text`. Escaped JSON parses to the same value. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, (char) =>
    char
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

/** The same for a value that must not start a line of its own, such as a file name. */
export function oneLine(text: string): string {
  return escapeControls(text).replaceAll('\n', '\\n').replaceAll('\t', '\\t');
}

/** Quotes a word for a command that the owner will paste into a shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

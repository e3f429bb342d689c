import { isPlainAscii } from './plain-ascii.js';

/** Makes texts that differ only in letter case or Unicode composition equal: ß, ẞ and SS all become ss. */
export function foldCase(text: string): string {
  // Nearly every path is ASCII, for which lower case is enough.
  if (isPlainAscii(text)) return text.toLowerCase();
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize('NFC');
}

/** Makes texts that differ only in letter case or Unicode composition equal: ß, ẞ and SS all become ss. */
export function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize('NFC');
}

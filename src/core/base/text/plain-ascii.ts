/** Whether a text is all printable ASCII, as nearly every path is. No encoding or Unicode form changes such a text. */
export function isPlainAscii(text: string): boolean {
  return /^[ -~]*$/.test(text);
}

// Limits and offsets count Unicode code points, while JavaScript strings count UTF-16 units.

const SURROGATE = /[\uD800-\uDBFF]/;

export function countChars(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let index = 0; index < text.length; index += unitsAt(text, index)) count++;
  return count;
}

/** Up to `length` characters, from character `start`. */
export function sliceChars(text: string, start: number, length: number): string {
  const from = advance(text, 0, start);
  return text.slice(from, advance(text, from, length));
}

/** At most `length` characters, ending in an ellipsis if any were cut. */
export function clip(text: string, length: number): string {
  return advance(text, 0, length) === text.length ? text : `${sliceChars(text, 0, length - 1)}…`;
}

function advance(text: string, from: number, chars: number): number {
  let index = from;
  for (let left = chars; left > 0 && index < text.length; left--) index += unitsAt(text, index);
  return index;
}

function unitsAt(text: string, index: number): number {
  return (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
}

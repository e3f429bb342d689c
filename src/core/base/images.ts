/** The formats that models take, by the hex of their first bytes. */
const FORMATS = [
  { type: 'image/png', signature: /^89504e470d0a1a0a/, endings: ['.png'] },
  { type: 'image/jpeg', signature: /^ffd8ff/, endings: ['.jpg', '.jpeg'] },
  { type: 'image/gif', signature: /^474946383[79]61/, endings: ['.gif'] },
  { type: 'image/webp', signature: /^52494646.{8}57454250/, endings: ['.webp'] },
] as const;

export function imageFormatOf(start: Buffer): (typeof FORMATS)[number] | undefined {
  const hex = start.toString('hex', 0, 12);
  return FORMATS.find(({ signature }) => signature.test(hex));
}

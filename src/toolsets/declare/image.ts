// An image travels beside a result and not in it, so that its bytes are not sent again as text and as structured data.
export type Image = { type: 'image'; mimeType: string; data: string };

const images = new WeakMap<object, Image>();

export function withImage<Result extends object>(result: Result, mimeType: string, bytes: Buffer): Result {
  images.set(result, { type: 'image', mimeType, data: bytes.toString('base64') });
  return result;
}

export function imagesOf(result: object): Image[] {
  const image = images.get(result);
  return image ? [image] : [];
}

/** Reads the first `count` fields of SSH's binary format, in which each follows its length in four bytes. */
export function readFields(bytes: Buffer, count: number): Buffer[] {
  const fields: Buffer[] = [];
  for (let at = 0; fields.length < count; ) {
    const end = at + 4 > bytes.length ? Number.POSITIVE_INFINITY : at + 4 + bytes.readUInt32BE(at);
    if (end > bytes.length) throw new Error('it is cut short');
    fields.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return fields;
}

/** Node's own decoder passes over stray characters, and so would accept a damaged file. */
export function decodeBase64(text: string): Buffer {
  const bytes = Buffer.from(text, 'base64');
  if (bytes.toString('base64') !== text) throw new Error('its base64 is damaged');
  return bytes;
}

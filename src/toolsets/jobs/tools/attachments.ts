import * as z from 'zod';
import { MAX_ATTACHED_KIB, MAX_ATTACHMENTS } from '../../../core/agents/draft-attachments.js';
import { isObject, parseJson } from '../../../core/base/text/json.js';

const error = 'must be a list of {name, text} or {name, image}, all strings';
const text = z.string({ error });

const attachment = z.object(
  {
    name: text.describe('A file name.'),
    text: text.optional(),
    image: text.describe('In place of text: a PNG, JPEG, GIF or WebP file in base64.').optional(),
  },
  { error },
);

export const attachments = z
  .preprocess(toList, z.array(attachment, { error }).nullable().default(null))
  .describe(
    `Files for the agent to read, kept out of the workspace. At most ${MAX_ATTACHMENTS}, of ${MAX_ATTACHED_KIB} KiB in all.`,
  );

/** Models send a list as JSON text, and null for a field that they do not need. An empty list is the same as none. */
function toList(written: unknown): unknown {
  const list = typeof written === 'string' ? (parseJson(written) ?? written) : written;
  if (!Array.isArray(list)) return list;
  const withoutNulls = (item: unknown): unknown =>
    isObject(item) ? Object.fromEntries(Object.entries(item).filter(([, value]) => value !== null)) : item;
  return list.length > 0 ? list.map(withoutNulls) : null;
}

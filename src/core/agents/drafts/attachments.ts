// Files that a caller sends with a prompt. They lie in the sandbox's folder, so they are in no diff and go with the draft.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { imageFormatOf } from '../../base/images.js';
import { MAX_ATTACHED_KIB, MAX_ATTACHMENTS } from '../draft-attachments.js';
import { attachmentsFolder } from './files.js';

/** It has either `text`, or an `image` in base64. */
export type SentAttachment = { name: string; text?: string; image?: string };

/** `path` starts at the draft's folder of attachments. */
export type Attachment = { path: string; content: Buffer };

const MAX_NAME_BYTES = 200;
const NOT_A_NAME = /^\.{0,2}$|[/\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/u;
const DATA_URL = /^data:[^,]*;base64,/;
const BASE64 = /^[\w+/-]*={0,2}$/;

/** `turn` counts the draft's jobs from 1. Each turn has a folder, so that a follow-up can use a name again. */
export function parseAttachments(sent: SentAttachment[], turn: number): Attachment[] {
  if (sent.length > MAX_ATTACHMENTS) {
    const message = `There are ${sent.length} attachments, and the limit is ${MAX_ATTACHMENTS}.`;
    throw new BridgeError('limit_exceeded', message, 'Join some, or send the rest with a follow-up.');
  }
  const files = sent.map((attachment, index) => parseAttachment(attachment, `Attachment ${index + 1}`));
  if (new Set(files.map(({ name }) => name)).size < files.length) {
    throw new BridgeError('invalid_argument', 'Two attachments have the same name.', 'Give each its own.');
  }
  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  if (bytes > MAX_ATTACHED_KIB * 1024) {
    const message = `The attachments have ${bytes} bytes, and the limit is ${MAX_ATTACHED_KIB * 1024}.`;
    throw new BridgeError('limit_exceeded', message, 'Send less, or have the owner put the file in the workspace.');
  }
  return files.map(({ name, content }) => ({ path: `${turn}/${name}`, content }));
}

/** Call it in the transaction that stores the job, so that a job which is refused leaves no file. */
export function storeAttachments(sandboxFolder: string, turn: number, attachments: Attachment[]): void {
  if (attachments.length === 0) return;
  const root = attachmentsFolder(sandboxFolder);
  const folder = join(root, String(turn));
  // An earlier try at this turn may have been killed before its job was stored.
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    for (const { path, content } of attachments) writeFileSync(join(root, path), content, { mode: 0o600, flush: true });
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

function parseAttachment({ name, text, image }: SentAttachment, label: string): { name: string; content: Buffer } {
  const invalid = (problem: string, action: string): BridgeError =>
    new BridgeError('invalid_argument', `${label} ${problem}.`, action);
  if (NOT_A_NAME.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw invalid(
      'has no plain file name',
      `Use one such as error.log, without /, of at most ${MAX_NAME_BYTES} bytes.`,
    );
  }
  // Models write "" for a field that they do not need.
  if (text && image) throw invalid('has both text and image', 'Send them as two attachments.');
  if (!image) {
    if (text === undefined) throw invalid('has neither text nor image', 'Give one of them.');
    if (!text.isWellFormed()) throw invalid('holds half of a surrogate pair', 'Send valid Unicode.');
    return { name, content: Buffer.from(text) };
  }
  const digits = image.replace(DATA_URL, '').replace(/\s+/g, '');
  const content = Buffer.from(digits, 'base64');
  // Node skips what is not base64, which would damage the image without a word.
  const format = BASE64.test(digits) && imageFormatOf(content);
  if (!format) {
    throw invalid(
      'is not a PNG, JPEG, GIF or WebP image in base64',
      "Send the file's bytes, and not a path or a link.",
    );
  }
  // Agents tell an image by the end of its name.
  const fits = format.endings.some((ending) => name.toLowerCase().endsWith(ending));
  return { name: fits ? name : name + format.endings[0], content };
}

import * as z from 'zod';
import { BridgeError } from '../../../core/base/errors.js';
import { countChars, sliceChars } from '../../../core/base/text/code-points.js';
import { checkPrompt } from '../../../core/jobs/input.js';
import { integer, MAX_WAIT_SECONDS, optionalText, paging, text } from '../../declare/arguments.js';
import { largestReply } from '../../declare/reply-size.js';
import { string, stringOrNull, UNTRUSTED } from '../../declare/results.js';
import { type Call, readingTool, type Tool, writingTool } from '../../declare/tool.js';
import { callDaemon } from '../client/remote.js';
import { type View, viewSchema } from '../client/view.js';
import { artifactSchema, MAX_ATTACHMENTS, MAX_PROMPT_BYTES, uuid } from '../common/contract.js';
import { requestOf, scopeOf } from './identity.js';

/** How long a read waits for the broker's latest state, before it answers from the inbox. */
const CATCH_UP_SECONDS = 5;
const CANCEL_SECONDS = 5;

const BAD_WAIT = { error: `must be a number from 0 to ${MAX_WAIT_SECONDS}` };

const id = z.guid({ error: 'must be a UUID' }).pipe(uuid);
const operationId = id.describe('From gateway_submit or gateway_list.');

const showsView = {
  output: () => viewSchema.extend({ notice: string.optional() }),
  isError: ({ error }: Pick<z.input<typeof viewSchema>, 'error'>) => error !== null,
};

const submit = writingTool({
  name: 'gateway_submit',
  description:
    "Hands a task to Hermes Agent on the user's server. It is stored first, so it survives a closed laptop or a lost network, and never runs twice. Returns the answer if it comes within wait_seconds; otherwise keep operation_id for gateway_wait or gateway_get. Hermes remembers the earlier turns of the conversation.",
  input: z.object({
    prompt: text('The whole task, up to 262,144 bytes. Hermes cannot see this chat or the files here.'),
    artifact_ids: z
      .array(id, { error: 'must be a list of ids' })
      .max(MAX_ATTACHMENTS, { error: `must have at most ${MAX_ATTACHMENTS} ids` })
      .nullish()
      .describe('Text files to attach, from gateway_upload_artifact. Up to 16, and 1 MiB in all.'),
    wait_seconds: z.coerce
      .number(BAD_WAIT)
      .min(0, BAD_WAIT)
      .max(MAX_WAIT_SECONDS, BAD_WAIT)
      .nullish()
      .describe(
        'How long to wait for the answer, 0 to 60. Default: 15, unless the owner set another. Use 0 for long work.',
      ),
    conversation: optionalText(
      'A name of your choice; the same name continues the conversation. Required, except in Codex, where the thread is the conversation.',
    ),
    request_id: optionalText(
      'Your own id for this task (letters, digits, _ and -). A retry with the same id starts nothing new. Required, except in Codex.',
    ),
  }),
  ...showsView,
  async handler(args, call) {
    const { bridge } = call;
    checkSize(args.prompt);
    const { until, signal } = call.wait(args.wait_seconds ?? bridge.config.gateway.client.inline_wait_seconds);
    const request = { ...requestOf(call, args), prompt: args.prompt, artifactIds: args.artifact_ids ?? [] };
    return toReply(await callDaemon(bridge, 'submit', { scope: scopeOf(call), until, ...request }, signal));
  },
});

const get = readingTool({
  name: 'gateway_get',
  description: "An operation's state, and a page of its result once it has one. It sends no work.",
  input: z.object({
    operation_id: operationId,
    ...paging,
    artifact_id: id.nullish().describe('Reads this text file of result.artifacts in place of the answer.'),
  }),
  ...showsView,
  async handler(args, call) {
    const page = { offset: args.offset, maxChars: args.max_chars };
    const { until, signal } = call.wait(CATCH_UP_SECONDS);
    const query = { scope: scopeOf(call), id: args.operation_id, until, page, artifactId: args.artifact_id ?? null };
    return toReply(await callDaemon(call.bridge, 'get', query, signal), args.offset);
  },
});

const wait = readingTool({
  name: 'gateway_wait',
  description:
    'Waits until an operation ends or needs the owner, and returns it as gateway_get does. Running out of time changes nothing.',
  input: z.object({
    operation_id: operationId,
    timeout: integer([0, MAX_WAIT_SECONDS], 30, 'Seconds to wait, 0 to 60.'),
  }),
  ...showsView,
  handler: ({ operation_id, timeout }, call) => waitOn('wait', call, operation_id, timeout),
});

const cancel = writingTool({
  name: 'gateway_cancel',
  description:
    'Withdraws an operation that has not started, or asks Hermes to stop one that has. What is already done is not undone.',
  annotations: { idempotentHint: true },
  input: z.object({ operation_id: operationId }),
  ...showsView,
  handler: ({ operation_id }, call) => waitOn('cancel', call, operation_id, CANCEL_SECONDS),
});

const upload = writingTool({
  name: 'gateway_upload_artifact',
  description:
    "Copies one file from a folder that the owner allows to the user's server, and returns an artifact_id for gateway_submit. Secrets and links are refused. It needs the link to be up.",
  annotations: { destructiveHint: false },
  input: z.object({
    path: text('Absolute path of a file that is not empty, by default of up to 8 MiB.'),
    content_type: text('Its media type. Only UTF-8 text/plain can be attached to a prompt.')
      .regex(/^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/, { error: 'must be a media type, such as text/plain' })
      .max(255, { error: 'must have at most 255 characters' })
      .default('text/plain'),
  }),
  output: () => artifactSchema,
  async handler({ path, content_type: contentType }, call) {
    const scope = scopeOf(call);
    const { readUpload } = await import('../client/upload.js');
    const base64 = (await readUpload(call.bridge, path)).toString('base64');
    return callDaemon(call.bridge, 'upload', { scope, base64, contentType });
  },
});

const list = readingTool({
  name: 'gateway_list',
  description:
    'Your operations, newest first, without their texts. In Codex, those of this thread. Use it to find an operation_id.',
  input: z.object({
    conversation: optionalText('Only the operations of this conversation. Ignored in Codex.'),
    limit: integer([1, 100], 20, 'Most operations to return, 1 to 100.'),
  }),
  output: () => {
    const shared = {
      operation_id: true,
      conversation: true,
      state: true,
      delivery_state: true,
      created_at: true,
    } as const;
    return z.object({ operations: z.array(viewSchema.pick(shared).extend({ error_code: stringOrNull })) });
  },
  async handler({ conversation, limit }, call) {
    const scope = scopeOf(call);
    const named = scope.thread === null ? (conversation?.normalize() ?? null) : null;
    const query = { scope, limit, conversation: named, until: call.wait(CATCH_UP_SECONDS).until };
    const operations = await callDaemon(call.bridge, 'list', query);
    return largestReply(operations.length, (count) => ({ operations: operations.slice(0, count) }));
  },
});

export const tools: Tool[] = [submit, get, wait, cancel, upload, list];

async function waitOn(name: 'wait' | 'cancel', call: Call, operation: string, seconds: number): Promise<View> {
  const { until, signal } = call.wait(seconds);
  return toReply(await callDaemon(call.bridge, name, { scope: scopeOf(call), id: operation, until }, signal));
}

/** Marks the result as untrusted, and shortens its page, which begins at `offset`, until the reply fits. */
function toReply(view: View, offset = 0): View & { notice?: string } {
  const { result } = view;
  if (!result) return view;
  return largestReply(countChars(result.text), (count) => {
    const next_offset = offset + count < result.total_chars ? offset + count : null;
    return { ...view, result: { ...result, text: sliceChars(result.text, 0, count), next_offset }, notice: UNTRUSTED };
  });
}

function checkSize(prompt: string): void {
  const bytes = Buffer.byteLength(prompt);
  if (bytes > MAX_PROMPT_BYTES) {
    const message = `prompt has ${bytes} bytes, and the limit is ${MAX_PROMPT_BYTES}.`;
    throw new BridgeError('limit_exceeded', message, 'Shorten it, or attach a file with gateway_upload_artifact.');
  }
  checkPrompt(prompt, MAX_PROMPT_BYTES);
}

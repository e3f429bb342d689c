// Who is calling. Codex says so in each request's metadata; other clients name a conversation and a request.
import { BridgeError } from '../../../core/base/errors.js';
import { dig, type JsonObject, parseJson } from '../../../core/base/text/json.js';
import { checkRequestId } from '../../../core/jobs/input.js';
import type { Call } from '../../declare/tool.js';
import type { Scope } from '../client/entry.js';
import { uuid } from '../common/contract.js';

type Named = { conversation: string | null; request_id: string | null };

const CONVERSATION = /^[^\p{Cc}]{1,128}$/u;

export function scopeOf({ bridge, meta }: Call): Scope {
  const told = agreed(meta, 'threadId', 'thread_id');
  const thread = told === undefined ? null : uuid.safeParse(told).data;
  if (thread === undefined) throw badMetadata('threadId is not a UUID');
  return { client: bridge.client, thread };
}

/** In Codex, the thread is the conversation, and each tool call is a new request unless it gives a `request_id`. */
export function requestOf(call: Call, named: Named): { conversation: string; requestKey: string } {
  const { conversation, request_id } = named;
  if (request_id !== null) checkRequestId(request_id);
  if (scopeOf(call).thread !== null) return { conversation: '', requestKey: request_id ?? callKey(call.meta) };
  if (conversation !== null && CONVERSATION.test(conversation) && request_id !== null) {
    return { conversation: conversation.normalize(), requestKey: request_id };
  }
  const message = 'Outside Codex, conversation (one line, up to 128 characters) and request_id are both required.';
  throw new BridgeError('invalid_argument', message, 'Name the conversation, and give this request an id of its own.');
}

function callKey(meta: JsonObject): string {
  const ids = [agreed(meta, 'turnId', 'turn_id'), agreed(meta, 'callId', 'call_id')];
  if (ids.every((id) => typeof id === 'string' && id !== '' && id.length <= 256)) return JSON.stringify(ids);
  const message = "The request's metadata names a thread, but no turn and call.";
  throw new BridgeError('invalid_argument', message, 'Give a request_id.');
}

/** Reads an id that Codex may send in two places, and throws if the two disagree. */
function agreed(meta: JsonObject, name: string, nameInTurn: string): unknown {
  const turn = meta['x-codex-turn-metadata'];
  const [outer, inner] = [meta[name], dig(typeof turn === 'string' ? parseJson(turn) : turn, nameInTurn)];
  if (outer != null && inner != null && outer !== inner) throw badMetadata(`${name} and ${nameInTurn} disagree`);
  return outer ?? inner ?? undefined;
}

function badMetadata(problem: string): BridgeError {
  return new BridgeError(
    'invalid_argument',
    `In the request's metadata, ${problem}.`,
    'This is a fault in the client.',
  );
}

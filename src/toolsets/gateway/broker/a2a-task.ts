// What is known of one A2A task, built up from its events.
import {
  type Artifact,
  type Part,
  type StreamResponse,
  TaskState,
  type TaskStatus,
  taskStateToJSON,
} from '@a2a-js/sdk';
import { dig } from '../../../core/base/text/json.js';
import { MAX_RESULT_BYTES } from '../common/contract.js';
import type { Content } from '../ledger/artifacts.js';
import { RESULT_TOO_LARGE, type Verdict } from '../ledger/transitions.js';
import { failed, unknown } from './peer.js';

/** What Hermes writes into a task that it marks as failed because it stopped waiting, while its agent works on. */
const GAVE_UP = /^\[(agent did not reply in time|client disconnected|task orphaned\b.*)\]$/;
const TURN_CAP = /^Anti-loop protection\b/;
const MEDIA_TYPE = /^[\w.+-]{1,64}\/[\w.+-]{1,128}$/;

const CAPPED =
  "The conversation has reached Hermes's cap on turns, A2A_MAX_PINGPONG_TURNS, so this never ran. Submit it in a new conversation, which will not know the earlier turns.";

const ABANDONED = unknown(
  'peer_stopped_waiting',
  'Hermes stopped waiting for its agent, which may still be working. The answer will not come through A2A.',
);
const MARKED_CANCELED = unknown(
  'cancel_unconfirmed',
  'Hermes marked the task as canceled, but through A2A that does not stop its agent.',
);

/** Whether a stored error says that Hermes has closed its record of the task, so that asking again is of no use. */
export function isRecordClosed(error: string | null): boolean {
  const { code } = JSON.parse(error ?? '{}');
  return [ABANDONED, MARKED_CANCELED].some((verdict) => dig(verdict, 'error', 'code') === code);
}

export class A2aTask {
  private status?: TaskStatus;
  private readonly artifacts = new Map<string, { parts: Part[]; bytes: number }>();
  private bytes = 0;
  /** A peer may answer with a bare message, and make no task. */
  private reply?: Part[];

  constructor(public id?: string) {}

  take({ payload }: StreamResponse): void {
    switch (payload?.$case) {
      case 'task':
        this.id = payload.value.id;
        this.status = payload.value.status;
        for (const artifact of payload.value.artifacts) this.keep(artifact, false);
        break;
      case 'statusUpdate':
        this.id = payload.value.taskId;
        this.status = payload.value.status;
        break;
      case 'artifactUpdate':
        this.id = payload.value.taskId;
        if (payload.value.artifact) this.keep(payload.value.artifact, payload.value.append);
        break;
      case 'message':
        if (!this.id) this.reply = payload.value.parts;
    }
  }

  /** The peer turned the task away for now, and did none of it. */
  get isRateLimited(): boolean {
    return this.status?.state === TaskState.TASK_STATE_REJECTED && this.reason === 'context_rate_limited';
  }

  /** Undefined until the task ends. The peer's error text is left out, since it can quote the prompt. */
  get verdict(): Verdict | undefined {
    if (this.reply) return toAnswer([this.reply]);
    const state = this.status?.state ?? TaskState.TASK_STATE_UNSPECIFIED;
    const peer_state = taskStateToJSON(state);
    switch (state) {
      case TaskState.TASK_STATE_COMPLETED:
        return this.answer();
      case TaskState.TASK_STATE_CANCELED:
        return MARKED_CANCELED;
      case TaskState.TASK_STATE_FAILED:
        if (GAVE_UP.test(this.remark)) return ABANDONED;
        return failed('peer_failed', 'Hermes failed. Its log on the server says why.', { peer_state });
      case TaskState.TASK_STATE_REJECTED: {
        const details = { reason: 'peer_rejected', peer_state, recommended_action: 'contact_operator' };
        if (this.reason !== 'context_turn_limit' && !TURN_CAP.test(this.remark)) {
          return failed('peer_rejected', 'Hermes rejected the task. Its log on the server may say why.', details);
        }
        // Hermes counts the turn before it hands anything to its agent.
        return failed('peer_rejected', CAPPED, { ...details, reason: 'context_turn_limit', execution_started: false });
      }
      case TaskState.TASK_STATE_INPUT_REQUIRED:
      case TaskState.TASK_STATE_AUTH_REQUIRED: {
        const details = { reason: 'input_required', peer_state, recommended_action: 'provide_input' };
        return failed('peer_requires_input', 'Hermes needs more input. Submit a fuller prompt.', details);
      }
      default:
        return undefined;
    }
  }

  private get reason(): unknown {
    return dig(this.status?.message?.metadata, 'reason');
  }

  private get remark(): string {
    return (this.status?.message?.parts ?? []).map(textOf).join('').trim();
  }

  private answer(): Verdict {
    if (this.bytes > MAX_RESULT_BYTES) return RESULT_TOO_LARGE;
    const groups = [...this.artifacts.values()].map(({ parts }) => parts);
    return toAnswer(groups.length > 0 ? groups : [this.status?.message?.parts ?? []]);
  }

  /** Stores an artifact, until the size limit is passed, so that an endless stream cannot fill the memory. */
  private keep({ artifactId, parts }: Artifact, append: boolean): void {
    if (this.bytes > MAX_RESULT_BYTES) return;
    const earlier = this.artifacts.get(artifactId);
    if (earlier && !append) this.bytes -= earlier.bytes;
    const kept = (append && earlier) || { parts: [], bytes: 0 };
    for (const part of parts) {
      const bytes = part.content?.$case === 'raw' ? part.content.value.length : Buffer.byteLength(textOf(part));
      kept.parts.push(part);
      kept.bytes += bytes;
      this.bytes += bytes;
    }
    this.artifacts.set(artifactId, kept);
  }
}

function toAnswer(groups: Part[][]): Verdict {
  const parts = groups.flat();
  if (parts.some(({ content }) => content?.$case === 'url')) {
    return failed('unsupported_peer_artifact', 'The answer is a link to a file, and the broker fetches no links.');
  }
  const files = parts.flatMap(({ content, mediaType }): Content[] => {
    const contentType = MEDIA_TYPE.test(mediaType) ? mediaType : 'application/octet-stream';
    return content?.$case === 'raw' ? [{ bytes: Buffer.from(content.value), contentType }] : [];
  });
  const texts = groups.map((group) => group.map(textOf).join(''));
  return { state: 'completed', text: texts.filter(Boolean).join('\n'), files, warnings: [] };
}

function textOf({ content }: Part): string {
  if (content?.$case === 'text') return content.value;
  return content?.$case === 'data' ? JSON.stringify(content.value ?? null) : '';
}

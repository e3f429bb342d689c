// What a broker and its devices say to each other.

import * as z from 'zod';
import { BridgeError, type ErrorCode } from '../../../core/base/errors.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { MIB } from '../../../core/base/text/sizes.js';

export const MAX_PROMPT_BYTES = 262_144;
export const MAX_ATTACHMENTS = 16;
export const MAX_REQUEST_BYTES = MIB;
export const MAX_RESULT_BYTES = MIB;
export const MAX_RESULT_FILES = 32;
export const MAX_UPLOAD_BYTES = 10 * MIB;
export const KEEPALIVE_MS = 15_000;

const FINAL_STATES = ['completed', 'failed', 'canceled'] as const;
export const UNFINISHED_STATES = ['accepted', 'running', 'outcome_unknown'] as const;

export const uuid = z.guid().toLowerCase();

export const faultSchema = z.object({
  code: z.string(),
  message: z.string(),
  details: z.record(z.string(), z.unknown()).nullish(),
});

export const artifactSchema = z.object({
  artifact_id: uuid,
  sha256: z.string(),
  size: z.number(),
  content_type: z.string(),
  expires_at: z.string(),
});

export const resultSchema = z.object({ text: z.string(), artifacts: z.array(artifactSchema) });

export const snapshotSchema = z.object({
  operation_id: uuid,
  flow_id: uuid,
  state: z.enum([...UNFINISHED_STATES, ...FINAL_STATES]),
  result_id: uuid.nullable(),
  result: resultSchema.nullable(),
  error: faultSchema.nullable(),
  remote_task_id: z.string().nullable(),
  awaiting_approval: z.boolean().default(false),
  /** While an approval waits: the server's page, if the owner can answer there. */
  approval_url: z.string().optional(),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })).default([]),
  created_at: z.string(),
  updated_at: z.string(),
});

export const submissionSchema = z.object({
  operation_id: uuid,
  flow_id: uuid,
  prompt: z.string().regex(/\S/),
  artifact_ids: z.array(uuid).max(MAX_ATTACHMENTS).default([]),
});

export const receiptSchema = z.object({
  operation_id: uuid,
  result_id: uuid,
  status: z.enum(['stored', 'delivered', 'delivery_outcome_unknown']),
});

export const policySchema = z.object({
  status: z.string(),
  policy: z.string(),
  context_limit: z.number().nullish(),
  window_seconds: z.number().nullish(),
  peer: z.object({ reachable: z.boolean(), detail: z.string() }).optional(),
});

export type Fault = z.output<typeof faultSchema>;
export type Artifact = z.output<typeof artifactSchema>;
export type Result = z.output<typeof resultSchema>;
export type Snapshot = z.output<typeof snapshotSchema>;
export type State = Snapshot['state'];
export type Submission = z.output<typeof submissionSchema>;
export type Receipt = z.output<typeof receiptSchema>;
export type PeerPolicy = z.output<typeof policySchema>;

export function isFinal(state: string): boolean {
  return FINAL_STATES.some((final) => final === state);
}

const REFUSALS = {
  https_required: [400, 'policy_denied', 'Have the proxy send X-Forwarded-Proto: https.'],
  invalid_request: [400, 'invalid_argument', 'Correct the request.'],
  unauthorized: [401, 'policy_denied', 'Pair again: `bridge gateway devices add` on the server, then `gateway join`.'],
  not_found: [404, 'not_found', 'Check the id.'],
  id_conflict: [409, 'conflict', 'Use a new id for new work.'],
  invalid_cursor: [409, 'conflict', 'Read the events from the start.'],
  result_conflict: [409, 'conflict', 'Read the operation again.'],
  retention_gap: [410, 'not_found', 'Read each operation, then resume after `resume_after`.'],
  request_too_large: [413, 'limit_exceeded', 'Send less.'],
  artifacts_too_large: [413, 'limit_exceeded', 'Attach less.'],
  unsupported_artifact: [422, 'invalid_argument', 'Attach only UTF-8 text/plain.'],
  digest_mismatch: [422, 'invalid_argument', 'Upload it again.'],
  admission_full: [429, 'busy', 'Wait for some to finish.'],
  artifact_quota: [429, 'busy', 'Wait for earlier uploads to expire.'],
  ledger_unavailable: [503, 'unavailable', 'Run `bridge gateway doctor` on the server.'],
} as const satisfies Record<string, [status: number, code: ErrorCode, action: string]>;

export type RefusalCode = keyof typeof REFUSALS;

export function isRefusalCode(code: string): code is RefusalCode {
  return Object.hasOwn(REFUSALS, code);
}

/** A broker's refusal. `reason` is its code on the wire. */
export class Refusal extends BridgeError {
  constructor(
    readonly reason: RefusalCode,
    message: string,
    readonly details?: JsonObject,
  ) {
    super(REFUSALS[reason][1], message, REFUSALS[reason][2]);
  }

  get status(): (typeof REFUSALS)[RefusalCode][0] {
    return REFUSALS[this.reason][0];
  }

  get fault(): Fault {
    return { code: this.reason, message: this.message, details: this.details };
  }
}

export function isRefusal(error: unknown, ...reasons: RefusalCode[]): error is Refusal {
  return error instanceof Refusal && reasons.includes(error.reason);
}

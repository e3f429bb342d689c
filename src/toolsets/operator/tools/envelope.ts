// The shape of a failure that clients of hermes-gpt know.
import type { BridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { redactSecrets } from '../../../core/base/text/redact.js';
import { ProfileError } from '../profiles.js';
import { REFUSALS } from '../refusals.js';

export type EnvelopeLayer =
  | ('operator' | 'policy' | 'config' | 'env' | 'cron' | 'skills')
  | ('gateway' | 'workspace' | 'owner' | 'audit' | 'release' | 'system');

const FOLDERS_OF_A_PATH = /(?<![\w:/.])(\/[^\s/]+)+\/(?=[^\s/])/g;

export function toEnvelope(tool: string, layer: EnvelopeLayer, error: BridgeError): JsonObject {
  const message = clip(redactSecrets(error.message).replace(FOLDERS_OF_A_PATH, '…/'), 500);
  return {
    success: false,
    ok: false,
    error: message,
    layer: error.code === 'policy_denied' ? 'policy' : layer,
    code: codeOf(tool, error),
    safe_message: message,
    suggested_action: error.action,
    trace_id: error.traceId,
  };
}

function codeOf(tool: string, error: BridgeError): string {
  if (error instanceof ProfileError) return error.code === 'not_found' ? 'PROFILE_NOT_FOUND' : 'INVALID_PROFILE';
  const subject = tool.replace(/^hermes_/, '').replace(/^config_(set|patch)$/, 'config_write');
  return REFUSALS[error.code] ?? `${subject.toUpperCase()}_ERROR`;
}

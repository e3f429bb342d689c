import type { ErrorCode } from '../../core/base/errors.js';

/** The codes for refused calls. Any other failure gets its tool's own code, such as CRON_RUN_ERROR. */
export const REFUSALS: Partial<Record<ErrorCode, string>> = {
  policy_denied: 'PERMISSION_DENIED',
  invalid_argument: 'INVALID_ARGUMENT',
  not_found: 'NOT_FOUND',
  limit_exceeded: 'LIMIT_EXCEEDED',
  conflict: 'CONFLICT',
  busy: 'BUSY',
};

import type { ErrorCode } from '../../core/base/errors.js';

/** A call that was turned down has one of these codes. A fault has its tool's own, such as CRON_RUN_ERROR. */
export const REFUSALS: Partial<Record<ErrorCode, string>> = {
  policy_denied: 'PERMISSION_DENIED',
  invalid_argument: 'INVALID_ARGUMENT',
  not_found: 'NOT_FOUND',
  limit_exceeded: 'LIMIT_EXCEEDED',
  conflict: 'CONFLICT',
  busy: 'BUSY',
};

// What agents and tools must know of attachments. The code that stores them is heavier, and loads with a submission.

/** Where a job sees them, read-only. */
export const ATTACHMENTS_TARGET = '/run/attachments';

export const MAX_ATTACHMENTS = 10;
/** As base64 and beside a long prompt, this still fits the default limit on an HTTP request. */
export const MAX_ATTACHED_KIB = 640;

export type Layer = 'input' | 'config' | 'policy' | 'jobs' | 'agent' | 'storage' | 'release' | 'bridge';

type Kind = { layer: Layer; exitCode: number; meaning: string };

/** Every way in which the bridge says no. Callers branch on these codes, never on wording. */
export const ERROR_KINDS = {
  usage: { layer: 'input', exitCode: 2, meaning: 'The command line is wrong.' },
  invalid_argument: { layer: 'input', exitCode: 1, meaning: 'An argument is missing, malformed or out of range.' },
  not_found: { layer: 'input', exitCode: 1, meaning: 'No such job, context, file or tool.' },
  limit_exceeded: { layer: 'input', exitCode: 1, meaning: 'The input is past a stated limit.' },
  config_invalid: { layer: 'config', exitCode: 1, meaning: 'A settings file cannot be used as it is.' },
  not_configured: { layer: 'config', exitCode: 1, meaning: 'The feature is switched off or not set up.' },
  policy_denied: { layer: 'policy', exitCode: 1, meaning: "The owner's settings forbid it." },
  conflict: { layer: 'jobs', exitCode: 1, meaning: 'The request contradicts what is already stored or done.' },
  busy: { layer: 'jobs', exitCode: 1, meaning: 'There is no room now. Nothing was started, so a retry is safe.' },
  rate_limited: { layer: 'jobs', exitCode: 1, meaning: 'Too many calls in a short time. Nothing was started.' },
  outcome_unknown: { layer: 'jobs', exitCode: 1, meaning: 'The work may or may not have happened.' },
  unavailable: { layer: 'agent', exitCode: 1, meaning: 'A program, server or folder is missing or does not answer.' },
  agent_error: { layer: 'agent', exitCode: 1, meaning: 'An agent refused the request or answered wrongly.' },
  storage_error: { layer: 'storage', exitCode: 1, meaning: "The bridge's home cannot be read or written." },
  evidence_broken: { layer: 'release', exitCode: 3, meaning: 'A signature, checksum or archive does not hold.' },
  signer_untrusted: { layer: 'release', exitCode: 4, meaning: 'The evidence is not from a key that you trust.' },
  internal: { layer: 'bridge', exitCode: 1, meaning: 'A fault in the bridge itself.' },
} as const satisfies Record<string, Kind>;

export type ErrorCode = keyof typeof ERROR_KINDS;

export type ErrorFacts = { code: ErrorCode; layer: Layer; message: string; action: string; trace_id: string };

/** `message` names the cause and `action` the way out. Both reach remote clients: no secret or prompt belongs there. */
export class BridgeError extends Error {
  readonly traceId: string = randomHex() + randomHex();

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly action: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  get exitCode(): number {
    return ERROR_KINDS[this.code].exitCode;
  }

  get facts(): ErrorFacts {
    const { code, message, action, traceId } = this;
    return { code, layer: ERROR_KINDS[code].layer, message, action, trace_id: traceId };
  }
}

/** An error that was stored, or that another process reported. It gets a new trace id. */
export function errorFromFacts(facts: Pick<ErrorFacts, 'code' | 'message' | 'action'>): BridgeError {
  return new BridgeError(facts.code, facts.message, facts.action);
}

/** Math.random will do: a trace id is no secret, and loading `node:crypto` would slow every start. */
function randomHex(): string {
  return Math.random().toString(16).slice(2, 10).padEnd(8, '0');
}

/** The `code` of a system or SQLite error, such as ENOENT. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Whether SQLite gave up waiting for another connection's lock. */
export function isLocked(error: unknown): boolean {
  return systemCode(error)?.startsWith('SQLITE_BUSY') ?? false;
}

const STORAGE_FAULT = /^(SQLITE_(FULL|IOERR|CORRUPT|NOTADB|READONLY|CANTOPEN)|ENOSPC|EDQUOT|EROFS|EACCES|EIO)/;

/** Wraps any error. The message of one that is not ours may hold a secret, so only its kind is passed on. */
export function toBridgeError(error: unknown): BridgeError {
  if (error instanceof BridgeError) return error;
  if (isLocked(error)) {
    const action = 'Close the program that is writing to it, such as sqlite3, then try again.';
    return new BridgeError('storage_error', 'Another process keeps the database locked.', action, { cause: error });
  }
  const code = systemCode(error);
  if (code && STORAGE_FAULT.test(code)) {
    const action = 'Check free space and permissions with `bridge doctor`, then try again.';
    return new BridgeError('storage_error', `Reading or writing on disk failed (${code}).`, action, { cause: error });
  }
  const kind = code ?? (error instanceof Error ? error.name : 'unknown');
  const action = 'Run it again with BRIDGE_DEBUG=1 to see the cause on stderr, and report it.';
  return new BridgeError('internal', `The bridge met an unexpected error (${kind}).`, action, { cause: error });
}

/** Shows the owner the unfiltered cause, only when they ask for it. */
export function debugError(error: BridgeError): void {
  if (process.env.BRIDGE_DEBUG && error.cause) console.error(error.cause);
}

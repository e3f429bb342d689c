import { appendFileSync, closeSync, existsSync, openSync, readSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attemptTraced } from '../attempt.js';
import type { Config } from '../config/schema.js';
import { debugError, toBridgeError } from '../errors.js';
import { type Home, stateFolder } from '../home.js';
import { clip } from '../text/code-points.js';
import { isObject, type JsonObject, parseJson, sortKeys } from '../text/json.js';
import { redactSecrets } from '../text/redact.js';

export type AuditEvent = {
  component: string;
  action: string;
  subject: string;
  outcome: string;
  /** The remote client whose work it was. Default: the one that this log was opened for. */
  client?: string | null;
  /** Facts about the work, such as lengths and codes. Never a prompt, an output or a credential. */
  details?: Record<string, string | number | boolean | null | undefined>;
};

export type AuditStatus = Config['audit'] & { path: string; exists: boolean };

const TAIL_BYTES = 1_000_000;
const MAX_VALUE_CHARS = 500;

export class AuditLog {
  readonly path: string;

  /** `exclusively` runs a function under a lock that all processes of this home share. It guards rotation. */
  constructor(
    private readonly home: Home,
    private readonly client: string | null,
    private readonly settings: () => Config['audit'],
    private readonly exclusively: (work: () => void) => void,
  ) {
    this.path = join(home.state, 'audit.jsonl');
  }

  /** Never throws: the work is already done, and a logging fault must not make it look failed. */
  record(event: AuditEvent): void {
    try {
      if (!this.settings().enabled) return;
      stateFolder(this.home);
      // Rotation needs the database's lock. If the database is broken, still log the event and let the file grow.
      if (this.isFull()) attemptTraced(() => this.exclusively(() => this.rotate()));
      // One append-mode write, so that lines from several processes never mix.
      appendFileSync(this.path, `${formatEvent({ ...event, client: event.client ?? this.client ?? undefined })}\n`, {
        mode: 0o600,
      });
    } catch (cause) {
      const error = toBridgeError(cause);
      console.error(`Bridge warning: an audit record was not written. ${error.message}`);
      debugError(error);
    }
  }

  /** The newest events of the current file, oldest first. `truncated` says that only its tail was read. */
  recent(limit: number): { events: JsonObject[]; truncated: boolean } {
    const size = this.size();
    if (size === 0) return { events: [], truncated: false };
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    const file = openSync(this.path, 'r');
    try {
      const text = tail.toString('utf8', 0, readSync(file, tail, 0, tail.length, size - tail.length));
      const events = text.split('\n').map(parseJson).filter(isObject);
      const visible = events.filter(({ client }) => this.client === null || client === this.client);
      return { events: visible.slice(-limit), truncated: size > tail.length };
    } finally {
      closeSync(file);
    }
  }

  status(): AuditStatus {
    return { ...this.settings(), path: this.path, exists: existsSync(this.path) };
  }

  private size(): number {
    return statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
  }

  private isFull(): boolean {
    return this.size() >= this.settings().max_bytes;
  }

  private rotate(): void {
    // Another process may have rotated while this one waited for the lock.
    if (!this.isFull()) return;
    for (let age = this.settings().retention_files; age > 0; age--) {
      const younger = age === 1 ? this.path : `${this.path}.${age - 1}`;
      if (existsSync(younger)) renameSync(younger, `${this.path}.${age}`);
    }
  }
}

function formatEvent(event: AuditEvent): string {
  const time = new Date().toISOString().replace('Z', '000+00:00');
  return JSON.stringify(sortKeys({ schema: 1, time, details: {}, ...event }), (_key, value: unknown) =>
    typeof value === 'string' ? clip(redactSecrets(value), MAX_VALUE_CHARS) : value,
  );
}

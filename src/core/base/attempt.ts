// For calls whose failure is an answer in itself, such as a file that is not there or a text that does not parse.
import { BridgeError, debugError, toBridgeError } from './errors.js';

/** What `read` returns, or undefined if it throws for any reason. */
export function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

/** Like `attempt`, but BRIDGE_DEBUG shows what went wrong. */
export function attemptTraced<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (cause) {
    debugError(toBridgeError(cause));
    return undefined;
  }
}

/** What `read` returns, or undefined if it throws a BridgeError. Any other error is a bug, and is thrown. */
export function unlessRefused<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof BridgeError) return undefined;
    throw error;
  }
}

/** The BridgeError that `work` fails with, or undefined if it succeeds. Any other error is a bug, and is thrown. */
export async function failureOf(work: () => unknown): Promise<BridgeError | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof BridgeError) return error;
    throw error;
  }
}

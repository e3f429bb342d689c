// For calls whose failure is an answer in itself, such as a file that is not there or a text that does not parse.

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

import { onExit } from 'signal-exit';

let listening = false;

/** Runs `cleanUp` if this process exits or a signal ends it, until the returned function is called. */
export function atExit(cleanUp: () => void): () => void {
  if (!listening) {
    listening = true;
    // With no hook left, signal-exit stops listening, and a signal that has just arrived is lost.
    onExit(() => {});
    // Node ignores this one, so that a write past `ulimit -f` is an error. signal-exit alone would end the process.
    process.on('SIGXFSZ', () => {});
  }
  return onExit(cleanUp);
}

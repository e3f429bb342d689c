import { onExit } from 'signal-exit';

let listening = false;

/** Runs `cleanUp` if this process exits or a signal ends it, until the returned function is called. */
export function atExit(cleanUp: () => void): () => void {
  if (!listening) {
    listening = true;
    // signal-exit stops listening when its last hook is removed, and could then lose a signal. This hook stays.
    onExit(() => {});
    // Node ignores SIGXFSZ, so a write past `ulimit -f` only fails. signal-exit would make the signal fatal again.
    process.on('SIGXFSZ', () => {});
  }
  return onExit(cleanUp);
}

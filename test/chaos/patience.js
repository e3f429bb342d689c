import { setTimeout as delay } from 'node:timers/promises';

/** Far more than any step needs, even on a busy machine. Only a real hang should reach it. */
export const PATIENCE_MS = 600_000;

/** Repeats `attempt` until `isFinal` accepts its result or patience ends, and returns the last result. */
export async function persist(attempt, isFinal, patienceMs = PATIENCE_MS) {
  for (const giveUpAt = performance.now() + patienceMs; ; await delay(300)) {
    const result = await attempt();
    if (isFinal(result) || performance.now() > giveUpAt) return result;
  }
}

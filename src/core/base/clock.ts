/** Fractional Unix seconds: the unit of every stored and reported time. */
export function now(): number {
  return Date.now() / 1000;
}

export function toIsoTime(unixSeconds: number): string {
  return new Date(Math.round(unixSeconds * 1000)).toISOString();
}

/** The clock counts as having jumped forward only if it moved by more than this. */
const JUMP_MS = 1000;

/** The time of day at which the monotonic clock read zero: as last measured, and counting only forward jumps. */
let beganByClock = Date.now() - monotonicMs();
let beganSteady = beganByClock;

/**
 * Like `Date.now()`, but it ignores the clock being set back, so that a wait timed by it never gets longer. It does
 * follow the clock forward, as after a laptop's sleep. Its values mean nothing to another process.
 */
export function steadyMs(): number {
  const runningMs = monotonicMs();
  const began = Date.now() - runningMs;
  if (began - beganByClock > JUMP_MS) beganSteady += began - beganByClock;
  beganByClock = began;
  return beganSteady + runningMs;
}

/** The same in seconds. */
export function steadyNow(): number {
  return steadyMs() / 1000;
}

function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

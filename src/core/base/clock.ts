/** Fractional Unix seconds: the unit of every stored and reported time. */
export function now(): number {
  return Date.now() / 1000;
}

export function toIsoTime(unixSeconds: number): string {
  return new Date(Math.round(unixSeconds * 1000)).toISOString();
}

/** A smaller step of the clock is taken for noise. */
const JUMP_MS = 1000;

/** When the monotonic clock began: by the clock as it was last read, and as `steadyMs` counts. */
let beganByClock = Date.now() - monotonicMs();
let beganSteady = beganByClock;

/**
 * Like `Date.now()`, but it runs on when the clock is set back, so a wait that is timed by it never stretches. It does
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

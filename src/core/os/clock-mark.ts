// Stored deadlines are times of day, so setting the clock back would postpone them. So each deadline is stored with
// the time of boot as the clock then gave it. Uptime cannot be set, so an earlier boot time now means a clock set back.
import { uptime } from 'node:os';
import { now } from '../base/clock.js';
import { currentBoot } from './identity.js';

/** `boot id:when that boot began`, according to the clock at the time of marking. */
export type ClockMark = string;

/** The two clocks are not read at the same instant, so small differences are noise. */
const NOISE_SECONDS = 1;

export function markClock(): ClockMark {
  return `${currentBoot()}:${now() - uptime()}`;
}

/** How far the clock has been set back since `mark`. It is 0 where that cannot be known, as after a reboot. */
export function secondsSetBack(mark: ClockMark | null | undefined): number {
  const [boot, bootedAt] = mark?.split(':') ?? [];
  if (boot !== currentBoot()) return 0;
  const seconds = Number(bootedAt) - (now() - uptime());
  return seconds > NOISE_SECONDS ? seconds : 0;
}

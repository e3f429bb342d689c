// How one process tells the others that a job changed: it touches a file that they watch.
// The bell only saves time. Every listener also looks again on a timer, so a missed ring loses nothing.
import { closeSync, type FSWatcher, openSync, utimesSync, watch } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../base/home.js';

export function ringBell(home: Home): void {
  try {
    const time = new Date();
    utimesSync(bellFile(home), time, time);
  } catch {
    // Nobody has ever listened.
  }
}

/** Sleeps between looks at the database. A ring during a look is remembered, so the next pause returns at once. */
export class Listener {
  private readonly watcher?: FSWatcher;
  private rung = false;
  private resume?: () => void;

  constructor(home: Home) {
    try {
      closeSync(openSync(bellFile(home), 'a', 0o600));
      this.watcher = watch(bellFile(home), { persistent: false }, this.wake).on('error', this.wake);
    } catch {
      // The user's inotify allowance is spent; the timer remains.
    }
  }

  readonly wake = (): void => {
    this.rung = true;
    this.resume?.();
  };

  async pause(ms: number): Promise<void> {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, this.rung ? 0 : ms);
      this.resume = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    this.rung = false;
  }

  close(): void {
    this.watcher?.close();
  }
}

function bellFile(home: Home): string {
  return join(home.state, 'bell');
}

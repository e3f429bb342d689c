// The bell is a file that a process touches ("rings") when it changes a job, to wake the processes that watch it.
// It only saves time: every listener also rereads the database on a timer, so a missed ring loses nothing.
import { closeSync, type FSWatcher, openSync, utimesSync, watch } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/attempt.js';
import type { Home } from '../base/home.js';

export function ringBell(home: Home): void {
  const time = new Date();
  // The first listener creates the file, so without it there is nobody to wake.
  attempt(() => utimesSync(bellFile(home), time, time));
}

/** Sleeps until the bell rings or time is up. A ring between two pauses is remembered, and ends the next one at once. */
export class Listener {
  private readonly watcher?: FSWatcher;
  private rung = false;
  private resume?: () => void;

  constructor(home: Home) {
    try {
      closeSync(openSync(bellFile(home), 'a', 0o600));
      this.watcher = watch(bellFile(home), { persistent: false }, this.wake).on('error', this.wake);
    } catch {
      // The system's limit on file watches is reached. Pauses then end by their timer alone.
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

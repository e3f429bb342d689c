import { execFile } from 'node:child_process';
import { LAUNCHER } from '../support/bridge.js';
import { PATIENCE_MS } from './patience.js';

/**
 * Runs `bridge jobs …` as the owner. Gives what it printed, or `{ refused }` with the error's code, which is `killed`
 * or `crashed` if it printed none. `onStart` gets the process.
 */
export function jobsCommand({ home, env }, args, onStart = () => {}) {
  const words = [LAUNCHER, 'jobs', ...args, '--json', '--home', home];
  return new Promise((done) => {
    const child = execFile(process.execPath, words, { env, timeout: PATIENCE_MS }, (failure, stdout, stderr) => {
      if (failure?.signal === 'SIGKILL') return done({ refused: 'killed' });
      try {
        const printed = JSON.parse(stdout);
        done(printed.ok === false ? { refused: printed.error.code, ...printed } : printed);
      } catch {
        done({ refused: 'crashed', signal: failure?.signal, stdout, stderr });
      }
    });
    onStart(child);
  });
}

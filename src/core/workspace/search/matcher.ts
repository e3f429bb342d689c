import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { BridgeError } from '../../base/errors.js';

export type Matcher = {
  /** For each text, the indexes of the lines that match. */
  match(texts: string[]): Promise<number[][]>;
  close(): void;
};

/** How long a regular expression may take over one batch of files. */
const PATTERN_SECONDS = 5;

/** The whole program of the thread. A regular expression cannot be interrupted, but its thread can be ended. */
const THREAD = `
  const { parentPort } = require('node:worker_threads');
  function matchingLines(text, pattern) {
    const indexes = [];
    const lines = text.split('\\n');
    if (lines.at(-1) === '') lines.pop();
    lines.forEach((line, index) => {
      if (pattern.test(line.endsWith('\\r') ? line.slice(0, -1) : line)) indexes.push(index);
    });
    return indexes;
  }
  parentPort.on('message', ({ texts, pattern }) => {
    parentPort.postMessage(texts.map((text) => matchingLines(text, pattern)));
  });
`;

/** Starting a thread costs as much as searching thousands of files, so one is kept for the next search. */
let spareThread: Worker | undefined;

export function literalMatcher(needle: string, ignoreCase: boolean): Matcher {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  const wanted = fold(needle);
  const matchingLines = (text: string): number[] =>
    text.includes(wanted) ? text.split('\n').flatMap((line, index) => (line.includes(wanted) ? [index] : [])) : [];
  return { match: async (texts) => texts.map(fold).map(matchingLines), close: () => {} };
}

export function patternMatcher(pattern: RegExp): Matcher {
  const thread = spareThread ?? new Worker(THREAD, { eval: true, execArgv: [] });
  spareThread = undefined;
  let busy = false;
  return {
    async match(texts) {
      if (texts.length === 0) return [];
      busy = true;
      thread.postMessage({ pattern, texts });
      try {
        const [lines] = await once(thread, 'message', { signal: AbortSignal.timeout(PATTERN_SECONDS * 1000) });
        busy = false;
        return lines;
      } catch (cause) {
        const message = `The pattern takes over ${PATTERN_SECONDS} s on a few files.`;
        throw new BridgeError('limit_exceeded', message, 'Avoid nested repeats, such as (a+)+.', { cause });
      }
    },
    close() {
      thread.unref();
      if (busy || spareThread) void thread.terminate();
      else spareThread = thread;
    },
  };
}

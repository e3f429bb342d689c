// A job's log as a person reads it, the same for every agent.
import { attempt } from '../base/attempt.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { clip } from '../base/text/code-points.js';
import { isObject, parseJson } from '../base/text/json.js';
import { isLive, type Job } from '../jobs/job.js';
import { readPage, textLength } from '../jobs/texts.js';
import { awaitJob, waitUpTo } from '../jobs/waiting.js';
import type { OwnerSide, TranscriptEntry } from './owner-side.js';

/** An `output` step holds what the previous step printed, or a log line that is not an event. */
export type Step = { kind: TranscriptEntry['kind'] | 'output'; text: string };

/** `from` is a character offset. With `follow`, reading goes on until the job has ended. */
export type Reading = { from?: number; follow?: boolean };

const PAGE_CHARS = 256 * 1024;
const OUTPUT = { lines: 20, lineChars: 400, chars: 4000 };
const MESSAGE_CHARS = 100_000;
const LABEL_COLUMNS = 9;

/** Returns a function that takes the log's lines in order, and gives the steps in each. */
export function stepReader({ transcribe }: Pick<OwnerSide, 'transcribe'>): (line: string) => Step[] {
  let previous: TranscriptEntry | undefined;
  return (line) => {
    const event = transcribe && line.startsWith('{') && parseJson(line);
    // A job can print an event that is nested too deeply to be written out again. That must not hide its other steps.
    const entries = isObject(event) && attempt(() => transcribe?.(event));
    if (!entries) return line.trim() ? [{ kind: 'output', text: clip(line, OUTPUT.chars) }] : [];
    const steps: Step[] = [];
    for (const entry of entries) {
      const { kind, text, detail } = entry;
      const announced = previous?.begun && !entry.begun && previous.text === text;
      if (!announced && text.trim() !== '') steps.push({ kind, text: clip(text.trimEnd(), MESSAGE_CHARS) });
      if (detail?.trim()) steps.push({ kind: 'output', text: abridge(detail) });
      previous = entry;
    }
    return steps;
  };
}

/** The steps that follow those of the log. */
export function stderrSteps(runtime: Runtime, job: Job): Step[] {
  const length = textLength(runtime, job.id, 'stderr');
  if (length === 0) return [];
  const { text } = readPage(runtime, job.id, 'stderr', Math.max(0, length - OUTPUT.chars), OUTPUT.chars);
  return [
    { kind: 'note', text: 'The end of its stderr:' },
    { kind: 'output', text: text.trimEnd() },
  ];
}

/** Only a step's first line starts at the margin, so no agent's text can pass for a step. */
export function formatStep({ kind, text }: Step): string {
  const margin = ' '.repeat(LABEL_COLUMNS);
  if (kind === 'output') return text.replace(/^/gm, `${margin}│ `);
  return kind.padEnd(LABEL_COLUMNS) + text.replaceAll('\n', `\n${margin}`);
}

/** The log's lines, holding one page at a time. Reading from the middle starts at the next whole line. */
export async function* readLog(runtime: Runtime, job: Job, { from = 0, follow }: Reading = {}): AsyncGenerator<string> {
  let offset = Math.max(0, from - 1);
  let skipping = from > 0;
  let unfinished = '';
  let current = job;
  for (;;) {
    const { text, nextOffset, totalChars } = readPage(runtime, job.id, 'log', offset, PAGE_CHARS);
    offset = nextOffset ?? totalChars;
    const pieces = text.split('\n');
    const rest = pieces.pop();
    for (const piece of pieces) {
      if (!skipping) yield unfinished + piece;
      unfinished = '';
      skipping = false;
    }
    unfinished += rest;
    if (nextOffset !== null) continue;
    if (!follow || !isLive(current)) break;
    const grown = (): boolean => textLength(runtime, job.id, 'log') > offset;
    current = await awaitJob(runtime, current, waitUpTo(Number.POSITIVE_INFINITY), grown);
  }
  if (unfinished !== '' && !skipping) yield unfinished;
}

/** Keeps the first and last lines of a command's output, which show what it did and how it ended. */
function abridge(output: string): string {
  const lines = output.trimEnd().split('\n');
  const half = OUTPUT.lines / 2;
  if (lines.length > OUTPUT.lines + 1)
    lines.splice(half, lines.length - OUTPUT.lines, `… ${lines.length - OUTPUT.lines} more lines …`);
  return lines.map((line) => clip(line, OUTPUT.lineChars)).join('\n');
}

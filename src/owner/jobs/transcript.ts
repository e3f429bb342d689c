// A job's log as a person reads it, the same for every agent.
import type { OwnerSide, TranscriptEntry } from '../../core/agents/owner-side.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { clip } from '../../core/base/text/code-points.js';
import { isObject, parseJson } from '../../core/base/text/json.js';
import { isLive, type Job } from '../../core/jobs/job.js';
import { readPage, textLength } from '../../core/jobs/texts.js';
import { awaitJob, waitUpTo } from '../../core/jobs/waiting.js';
import { loadOwnerSide } from '../../toolsets/agents.js';

/** An `output` step holds what the previous step printed, or a log line that is not an event. */
export type Step = { kind: TranscriptEntry['kind'] | 'output'; text: string };

/** `from` is a character offset. With `follow`, reading goes on until the job has ended. */
export type Reading = { from?: number; follow?: boolean };

const PAGE_CHARS = 256 * 1024;
const OUTPUT = { lines: 20, lineChars: 400, chars: 4000 };
const MESSAGE_CHARS = 100_000;

export async function* readTranscript(bridge: Bridge, job: Job, reading: Reading = {}): AsyncGenerator<Step> {
  const owner = await loadOwnerSide(job);
  let previous: TranscriptEntry | undefined;
  for await (const line of readLog(bridge, job, reading)) {
    const entries = transcribe(owner, line);
    if (!entries && line.trim() !== '') yield { kind: 'output', text: clip(line, OUTPUT.chars) };
    for (const entry of entries ?? []) {
      const { kind, text, detail } = entry;
      const announced = previous?.begun && !entry.begun && previous.text === text;
      if (!announced && text.trim() !== '') yield { kind, text: clip(text.trimEnd(), MESSAGE_CHARS) };
      if (detail?.trim()) yield { kind: 'output', text: abridge(detail) };
      previous = entry;
    }
  }
  const stderr = textLength(bridge, job.id, 'stderr');
  if (stderr === 0) return;
  yield { kind: 'note', text: 'The end of its stderr:' };
  const { text } = readPage(bridge, job.id, 'stderr', Math.max(0, stderr - OUTPUT.chars), OUTPUT.chars);
  yield { kind: 'output', text: text.trimEnd() };
}

/** The log's lines, holding one page at a time. Reading from the middle starts at the next whole line. */
export async function* readLog(bridge: Bridge, job: Job, { from = 0, follow }: Reading = {}): AsyncGenerator<string> {
  let offset = Math.max(0, from - 1);
  let skipping = from > 0;
  let unfinished = '';
  let current = job;
  for (;;) {
    const { text, nextOffset, totalChars } = readPage(bridge, job.id, 'log', offset, PAGE_CHARS);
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
    const grown = (): boolean => textLength(bridge, job.id, 'log') > offset;
    current = await awaitJob(bridge, current, waitUpTo(Number.POSITIVE_INFINITY), grown);
  }
  if (unfinished !== '' && !skipping) yield unfinished;
}

function transcribe(owner: OwnerSide, line: string): TranscriptEntry[] | undefined {
  const event = owner.transcribe && line.startsWith('{') && parseJson(line);
  return isObject(event) ? owner.transcribe?.(event) : undefined;
}

/** Keeps the first and last lines of a command's output, which show what it did and how it ended. */
function abridge(output: string): string {
  const lines = output.trimEnd().split('\n');
  const half = OUTPUT.lines / 2;
  if (lines.length > OUTPUT.lines + 1)
    lines.splice(half, lines.length - OUTPUT.lines, `… ${lines.length - OUTPUT.lines} more lines …`);
  return lines.map((line) => clip(line, OUTPUT.lineChars)).join('\n');
}

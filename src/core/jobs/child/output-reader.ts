import { parse as parsePartialJson } from 'partial-json';
import { attempt } from '../../base/attempt.js';
import { isObject, parseJson } from '../../base/text/json.js';
import type { Supervision } from '../supervision.js';
import { appendText, replaceText, type TextKind } from '../texts.js';
import { STREAMS, type Stream, spoolFile } from '../work-files.js';
import type { ChildAgent, ChildJob } from './agent.js';
import { type Part, Spool } from './spool.js';

const BATCH_BYTES = 512 * 1024;
const GARBAGE_BYTES = 1536 * 1024;
const STDERR_TAIL_UNITS = 1000;

/**
 * Moves a child's output from its spool files into the database. The text, the report and the position in the file are
 * stored in one transaction, so a supervisor that takes over neither repeats nor skips any output.
 */
export class OutputReader<Kind extends ChildJob> {
  private readonly spools: Record<Stream, Spool>;
  private heldAfterCollection = heldBytes();

  constructor(
    private readonly run: Supervision<Kind>,
    private readonly agent: ChildAgent<Kind>,
  ) {
    const open = (stream: Stream): Spool =>
      new Spool(spoolFile(run.runtime.home, run.job.id, stream), run.job.report[stream]?.offset ?? 0);
    this.spools = { stdout: open('stdout'), stderr: open('stderr') };
  }

  /** Records one batch of each stream, and says whether there was any. */
  read(ended: boolean): boolean {
    const printed = this.recordBatch('stdout', ended);
    // Both streams may go to one log. Stderr waits until a long line of stdout is complete, so as not to split it.
    if (printed && this.spools.stdout.midLine) return true;
    return this.recordBatch('stderr', ended) || printed;
  }

  close(): void {
    for (const stream of STREAMS) this.spools[stream].close();
  }

  private recordBatch(stream: Stream, ended: boolean): boolean {
    const spool = this.spools[stream];
    const from = spool.offset;
    let part = spool.next(ended);
    if (!part) return false;
    this.run.runtime.db.transaction(() => {
      while (part) {
        this.keep(stream, part);
        if (stream === 'stdout') this.readEvents(part);
        else this.keepStderrTail(part);
        part = spool.offset - from < BATCH_BYTES ? spool.next(ended) : undefined;
      }
      this.run.save();
    });
    spool.release();
    this.collectGarbage();
    return true;
  }

  /** V8 collects garbage late, so without this a large output would make the supervisor use far more memory. */
  private collectGarbage(): void {
    if (heldBytes() - this.heldAfterCollection < GARBAGE_BYTES) return;
    globalThis.gc?.();
    this.heldAfterCollection = heldBytes();
  }

  private keep(stream: Stream, { kind: part, text }: Part): void {
    const { runtime, job } = this.run;
    const kept = job.report[stream]?.kept ?? 0;
    const room = job.spec.maxOutputBytes - kept;
    const bytes = Buffer.byteLength(text);
    job.report[stream] = { offset: this.spools[stream].offset, kept: kept + Math.min(bytes, room) };
    if (bytes > room) job.report.outputTruncated = true;
    if (room === 0) return;
    const fitting = bytes > room ? text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(room)).read) : text;
    const kind: TextKind = stream === 'stdout' ? 'log' : this.agent.stderrKind;
    appendText(runtime, job.id, kind, fitting.replace(/\r\n?/g, '\n'));
    const lineGoesOn = part !== 'lines' && bytes < room;
    if (!lineGoesOn && !/[\r\n]$/.test(fitting)) appendText(runtime, job.id, kind, '\n');
  }

  private readEvents({ kind, text }: Part): void {
    if (kind === 'rest') return;
    const { runtime, job } = this.run;
    const cut = kind === 'start';
    let answer: string | undefined;
    for (const line of text.split('\n')) {
      if (!line.startsWith('{')) continue;
      // An event's type comes before its long text, so the start of a line that was too long is enough.
      const event = cut ? attempt(() => parsePartialJson(line)) : parseJson(line);
      if (isObject(event)) answer = this.agent.observe(job, event) ?? answer;
    }
    if (answer === undefined) return;
    replaceText(runtime, job.id, 'answer', answer);
    job.report.answerTruncated = cut;
  }

  private keepStderrTail({ text }: Part): void {
    const { report } = this.run.job;
    report.stderrTail = ((report.stderrTail ?? '') + text.slice(-STDERR_TAIL_UNITS))
      .slice(-STDERR_TAIL_UNITS)
      .toWellFormed();
  }
}

function heldBytes(): number {
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

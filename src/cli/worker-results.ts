import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Flags } from '@oclif/core';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { BridgeError, systemCode } from '../core/base/errors.js';
import { clip } from '../core/base/text/code-points.js';
import { escapeControls, oneLine } from '../core/base/text/terminal.js';
import { isLive } from '../core/jobs/job.js';
import { recentJobs } from '../core/jobs/queries.js';
import { lookAfter } from '../core/jobs/supervisors.js';
import { findByPrefix, shortId } from '../owner/jobs/ids.js';
import { exportCsv, exportJsonl } from '../toolsets/worker/batch/export.js';
import { queryResults, type ResultPage, type ShownResult } from '../toolsets/worker/batch/results.js';
import { type BatchJob, newestOfLine, requireResults } from '../toolsets/worker/job.js';
import { endedEarly, statusView } from '../toolsets/worker/tools/views.js';
import { BridgeCommand } from './command.js';
import { optionalArg } from './flags.js';
import { formatQuote, formatTable } from './format.js';
import { printNotice } from './output.js';

const HEADINGS = ['SOURCE', 'CATEGORY', 'CONFIDENCE', 'REVIEW', 'SUMMARY'];
const MAX_SUMMARY_CHARS = 80;

/** `worker results` and `worker review`, which differ only in which items they show. */
export abstract class WorkerResultsCommand extends BridgeCommand {
  static override args = { id: optionalArg("The batch's id, or a unique start of it. Default: the newest batch.") };
  static override flags = {
    label: Flags.string({ helpValue: 'NAME', summary: 'Only this category, subsystem or verdict.' }),
    path: Flags.string({ helpValue: 'TEXT', summary: 'Only records whose source holds this text.' }),
    conflicts: Flags.boolean({ summary: 'Only records with which a verification disagreed.' }),
    limit: Flags.integer({
      char: 'n',
      helpValue: 'N',
      min: 1,
      max: 1000,
      default: 50,
      summary: 'Most records to show.',
    }),
    offset: Flags.integer({ helpValue: 'N', min: 0, default: 0, summary: 'Records to skip.' }),
    jsonl: Flags.boolean({
      exclusive: ['label', 'path', 'conflicts', 'limit', 'offset', 'json'],
      summary: 'Print every record with its input, one a line.',
    }),
    csv: Flags.boolean({
      exclusive: ['label', 'path', 'conflicts', 'limit', 'offset', 'json', 'jsonl'],
      summary: "Print every record as CSV, with the input's columns beside the answers.",
    }),
  };

  protected abstract readonly reviewOnly: boolean;

  async run(): Promise<ResultPage | undefined> {
    const { bridge, args, flags } = await this.open(WorkerResultsCommand);
    const job = lookAfter(bridge, requireResults(bridge, chooseBatch(bridge, args.id)));
    const { id, state } = job;
    const caveat = caveatOf(bridge, job);
    if (caveat) printNotice(caveat);
    if (flags.jsonl || flags.csv) {
      const selection = { reviewOnly: this.reviewOnly, ended: !isLive(job) };
      if (flags.csv) await printLines(exportCsv(bridge, job, selection), csvForStdout);
      else await printLines(exportJsonl(bridge, job, selection), escapeControls);
      return undefined;
    }
    const filters = {
      job_id: id,
      label: flags.label,
      path_contains: flags.path,
      conflict: flags.conflicts || null,
      needs_review: this.reviewOnly || null,
    };
    const page = queryResults(bridge, filters, { offset: flags.offset, limit: flags.limit });
    if (page.count > 0) this.show(formatResults(page.results));
    const what = this.reviewOnly ? 'records to review' : 'records';
    const more = page.next_offset === null ? '' : ` For more, add --offset ${page.next_offset}.`;
    const count = page.total === 0 ? 'No' : `${page.count} of ${page.total}`;
    this.show(`${count} ${what}, from ${shortId(id)} (${state}).${more}`);
    return page;
  }
}

function chooseBatch(bridge: Bridge, typed: string | undefined): string {
  if (typed !== undefined) return findByPrefix(bridge, typed).id;
  const [job] = recentJobs<BatchJob>(bridge, 'worker', 1);
  if (job) return job.id;
  throw new BridgeError('not_found', 'There is no batch yet.', 'Start one with `bridge worker run`.');
}

/** What a reader would otherwise miss: that these results are not the whole of the work. */
function caveatOf(bridge: Bridge, job: BatchJob): string | undefined {
  const newest = newestOfLine(bridge, job);
  if (newest.id !== job.id) return `This batch was resumed as ${shortId(newest.id)}, which has its answers too.`;
  const { pending_items, total } = statusView(bridge, job);
  if (pending_items === 0) return undefined;
  const resume = `\`${ownerCommand(bridge.home, 'worker', 'resume', shortId(job.id))}\` finishes them.`;
  return `${pending_items} of ${total} records are pending. ${endedEarly(job) ? resume : 'The batch goes on.'}`;
}

/** A table with each record's own values on a line below its result. */
function formatResults(results: ShownResult[]): string {
  const [heading, ...lines] = formatTable([HEADINGS, ...results.map(toRow)]).split('\n');
  const withInput = results.flatMap(({ input_excerpt }, index) => [
    lines[index],
    ...(input_excerpt ? [formatQuote(oneLine(input_excerpt))] : []),
  ]);
  return [heading, ...withInput].join('\n');
}

function toRow(result: ShownResult): string[] {
  const { source_path, category, confidence, error, summary, fields } = result;
  const others = Object.keys(fields).length > 0 ? JSON.stringify(fields) : '-';
  const said = error ?? clip(summary ?? others, MAX_SUMMARY_CHARS);
  const here = `${process.cwd()}/`;
  const source = source_path.startsWith(here) ? source_path.slice(here.length) : source_path;
  return [source, category ?? '-', String(confidence ?? '-'), reviewReason(result), said];
}

function reviewReason({ status, conflict, needs_review }: ShownResult): string {
  if (status === 'failed') return 'failed';
  if (conflict) return 'conflict';
  return needs_review ? 'unsure' : '-';
}

/** CSV has no escapes, so a file gets each cell as it is, and only a terminal gets controls escaped. */
function csvForStdout(piece: string): string {
  return process.stdout.isTTY ? escapeControls(piece.replaceAll('\r\n', '\n')) : piece;
}

async function printLines(pieces: Iterable<string>, convert: (piece: string) => string): Promise<void> {
  try {
    await pipeline(Readable.from(pieces).map(convert), process.stdout, { end: false });
  } catch (error) {
    // EPIPE only means that a reader such as `head` has stopped reading.
    if (systemCode(error) !== 'EPIPE') throw error;
  }
}

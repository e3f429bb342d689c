import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Flags } from '@oclif/core';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { BridgeError, systemCode } from '../core/base/errors.js';
import { clip } from '../core/base/text/code-points.js';
import { escapeControls } from '../core/base/text/terminal.js';
import { recentJobs } from '../core/jobs/queries.js';
import { lookAfter } from '../core/jobs/supervisors.js';
import { findByPrefix, shortId } from '../owner/jobs/ids.js';
import { exportLines } from '../toolsets/worker/batch/export.js';
import { queryResults, type Result, type ResultPage } from '../toolsets/worker/batch/results.js';
import { type BatchJob, requireResults } from '../toolsets/worker/job.js';
import { BridgeCommand } from './command.js';
import { optionalArg } from './flags.js';
import { formatTable } from './format.js';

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
  };

  protected abstract readonly reviewOnly: boolean;

  async run(): Promise<ResultPage | undefined> {
    const { bridge, args, flags } = await this.open(WorkerResultsCommand);
    const { id, state } = lookAfter(bridge, requireResults(bridge, chooseBatch(bridge, args.id)));
    if (flags.jsonl) {
      await printLines(exportLines(bridge, id, this.reviewOnly));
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
    if (page.count > 0) this.show(formatTable([HEADINGS, ...page.results.map(toRow)]));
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

function toRow(result: Result): string[] {
  const { source_path, category, confidence, error, summary, fields } = result;
  const said = error ?? clip(summary ?? JSON.stringify(fields), MAX_SUMMARY_CHARS);
  return [source_path, category ?? '-', String(confidence ?? '-'), reviewReason(result), said];
}

function reviewReason({ status, conflict, needs_review }: Result): string {
  if (status === 'failed') return 'failed';
  if (conflict) return 'conflict';
  return needs_review ? 'unsure' : '-';
}

async function printLines(pieces: Iterable<string>): Promise<void> {
  try {
    await pipeline(Readable.from(pieces).map(escapeControls), process.stdout, { end: false });
  } catch (error) {
    // EPIPE only means that a reader such as `head` has stopped reading.
    if (systemCode(error) !== 'EPIPE') throw error;
  }
}

// A job's long texts, a page at a time.
import { runnerOf } from '../../core/agents/drafts/agents.js';
import type { DraftJob } from '../../core/agents/drafts/job.js';
import { formatStep, readLog, type Step, stepReader } from '../../core/agents/steps.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { clip, countChars } from '../../core/base/text/code-points.js';
import { largestReply } from '../declare/reply-size.js';
import { readView } from '../default/tools/output-view.js';

export type JobPage = { text: string; next_offset: number | null; total_chars?: number; truncated?: boolean };

const PAGE = { chars: 16_000, jsonChars: 24_000 };

/** `truncated` says that the text was longer than the bridge keeps. */
export function readTextPage(bridge: Bridge, job: DraftJob, view: 'answer' | 'diff', offset: number): JobPage {
  if (view === 'diff' && job.spec.mode === 'read') {
    const action = 'To change files, start a job with mode "draft".';
    throw new BridgeError('not_found', 'The copy of a read job is thrown away, so it has no diff.', action);
  }
  const read = (max_chars: number): JobPage => {
    const { text, nextOffset, totalChars, capped } = readView(bridge, job, { view, offset, max_chars });
    return { text, next_offset: nextOffset, total_chars: totalChars, ...(capped && { truncated: true }) };
  };
  return largestReply(PAGE.chars, read, PAGE.jsonChars);
}

/** The offsets are places in the raw log, so that a late page costs no more than the first. */
export async function readStepsPage(bridge: Bridge, job: DraftJob, offset: number): Promise<JobPage> {
  const runner = await runnerOf(job.spec);
  const stepsIn = stepReader(runner);
  const capped = job.report.outputTruncated && { truncated: true };
  let text = '';
  let room = PAGE.jsonChars;
  let place = offset;
  for await (const line of readLog(bridge, job, { from: offset })) {
    const lines = formatSteps(stepsIn(line));
    room -= JSON.stringify(lines).length - '""'.length;
    if (room < 0 && text !== '') return { text, next_offset: place, ...capped };
    text += lines;
    place += countChars(line) + 1;
  }
  return { text, next_offset: null, ...capped };
}

/** A page holds whole events, so the steps of one are cut to the size of a page. */
function formatSteps(steps: Step[]): string {
  if (steps.length === 0) return '';
  const whole = steps.map(formatStep).join('\n');
  return largestReply(PAGE.chars, (chars) => ({ text: `${clip(whole, chars)}\n` }), PAGE.jsonChars).text;
}

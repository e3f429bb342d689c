import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { Job } from '../../../core/jobs/job.js';
import { type Page, readPage } from '../../../core/jobs/texts.js';
import { largestReply } from '../../declare/reply-size.js';
import { boolean, type Fields, string, stringOrNull, UNTRUSTED } from '../../declare/results.js';

/** Small enough to sit beside a page of output. */
const ANSWER = { chars: 8000, jsonChars: 12_000 };

const PRUNED =
  'The owner has pruned this job, so its output is gone. Its status still holds: do not send it again to get the output.';

export const answerFields = { answer: stringOrNull, answer_truncated: boolean, pruned: boolean, note: string };

export type AnswerView = Fields<typeof answerFields>;

/** The start of the agent's last message. */
export function answerView(bridge: Bridge, job: Job): AnswerView {
  const read = (chars: number): Page => readPage(bridge, job.id, 'answer', 0, chars);
  const { text, nextOffset } = largestReply(ANSWER.chars, read, ANSWER.jsonChars);
  const pruned = job.outcome?.pruned ?? false;
  return { answer: text || null, answer_truncated: nextOffset !== null, pruned, note: noteFor(job) };
}

/** The note sent with a job's output: that the text is untrusted, or that it was pruned. */
export function noteFor({ outcome }: Job): string {
  return outcome?.pruned ? PRUNED : UNTRUSTED;
}

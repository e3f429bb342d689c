import * as z from 'zod';
import { parseJson } from '../../../core/base/text/json.js';
import { type Submitted, submitJob } from '../../../core/jobs/submit.js';
import { awaitJob } from '../../../core/jobs/waiting.js';
import { integer, optionalFlag, optionalText, text, textList } from '../../declare/arguments.js';
import { largestReply } from '../../declare/reply-size.js';
import { anyObject, boolean, number, numberOrNull, string, stringOrNull, UNTRUSTED } from '../../declare/results.js';
import { type Call, readingTool, type Tool } from '../../declare/tool.js';
import { queryResults, toPage } from '../batch/results.js';
import { type BatchJob, requireResults } from '../job.js';
import { blockingWait, requestId } from './arguments.js';
import { jobView, summaryFields, summaryView } from './views.js';

/** A batch only reads, but each call starts another one. */
const STARTS_BATCH = { readOnlyHint: false, idempotentHint: false };

const batchArguments = z.object({
  task_type: text(
    'custom (your own task: give labels or answer_schema), asset_classification, audio_asset_classification, disassembly_triage, verification (checks earlier results for the same inputs), qwen_tool_test (a self-test on a folder), or one that hermes_health lists.',
  ),
  instructions: text('What to decide about each record, in up to 8000 characters. The model cannot see this chat.'),
  input_paths: textList().describe(
    '1 to 200 paths in the readable roots of hermes_health. Each line of a .jsonl or .csv file is a record; so is any other file, and each file below a folder.',
  ),
  profile: optionalText("A preset prompt that hermes_health lists. Default: the task type's own."),
  output_schema: optionalText("The name of an answer schema that hermes_health lists. Default: the task type's own."),
  labels: z
    .preprocess(fromJsonText, textList().nullable().default(null))
    .describe("2 to 200 labels, of which the model picks one for each record. It becomes the result's category."),
  answer_schema: z
    .preprocess(
      fromJsonText,
      z.record(z.string(), z.unknown(), { error: 'must be a JSON Schema object' }).nullable().default(null),
    )
    .describe("In place of labels: the JSON Schema of one record's answer, which is an object."),
  max_steps: integer([1, 12], 8, 'Model turns for each group of records, 1 to 12.'),
  request_id: requestId,
});

const submit = readingTool({
  name: 'submit_local_job',
  description:
    "Starts a batch: the owner's local model answers for each record of the inputs, with read-only tools. Use it for repetitive work that would fill your context. Returns a job_id at once; follow with get_local_job_summary.",
  annotations: STARTS_BATCH,
  input: batchArguments,
  output: () => z.object({ job_id: string, status: string, accepted: boolean, replayed: boolean, next: string }),
  async handler(args, call) {
    const { job, replayed } = await submitFor(args, call);
    const { job_id, status, next } = jobView(call.bridge, job);
    return { job_id, status, accepted: true, replayed, next };
  },
});

const delegate = readingTool({
  name: 'delegate_local_task',
  description:
    'Like submit_local_job, but waits and returns the summary. For a small batch. If the wait runs out, the batch goes on: follow with get_local_job_summary.',
  annotations: STARTS_BATCH,
  input: batchArguments.extend({ wait_seconds: blockingWait }),
  output: () => z.object({ job_id: string, status: string, replayed: boolean, summary: z.object(summaryFields) }),
  async handler(args, call) {
    const { job, replayed } = await submitFor(args, call);
    const summary = summaryView(call.bridge, await awaitJob(call.bridge, job, call.wait(args.wait_seconds)));
    return { job_id: job.id, status: summary.status, replayed, summary };
  },
});

const query = readingTool({
  name: 'query_local_results',
  description:
    'A page of batch results, also while a batch runs: review items first, then by rising confidence. Filters combine with AND. Read the summary first, and ask only for what you need.',
  input: z.object({
    job_id: optionalText('From submit_local_job. Default: all your batches.'),
    low_confidence: optionalFlag('Whether the confidence is below 0.7.'),
    label: optionalText('The exact category, subsystem or verdict.'),
    path_contains: optionalText('A part of source_path, in any case.'),
    function_address: optionalText("The exact source_path, which for a function is the record's address."),
    needs_review: optionalFlag('Whether the record failed, is in conflict, or left the model unsure.'),
    conflict: optionalFlag('Whether a verification disagreed.'),
    limit: integer([1, 100], 20, 'Most results to return, 1 to 100. Long results make a page shorter.'),
    offset: integer([0, Number.MAX_SAFE_INTEGER], 0, 'Results to skip: 0, or next_offset of the page before.'),
  }),
  output: () => {
    const result = z.object({
      record_id: number,
      job_id: string,
      status: z.enum(['answered', 'failed']),
      error: stringOrNull,
      source_path: string,
      input_file: string,
      line: numberOrNull,
      input_excerpt: stringOrNull,
      category: stringOrNull,
      summary: stringOrNull,
      confidence: numberOrNull,
      evidence: z.array(z.unknown()),
      fields: anyObject,
      needs_review: boolean,
      conflict: boolean,
      verifies: numberOrNull,
      worker_profile: string,
      model: string,
      created_at: string,
    });
    const page = { count: number, limit: number, total: number, next_offset: numberOrNull };
    return z.object({ ...page, results: z.array(result), note: string });
  },
  handler({ limit, offset, ...filters }, { bridge }) {
    const job_id = filters.job_id === null ? null : requireResults(bridge, filters.job_id).id;
    const { results, total } = queryResults(bridge, { ...filters, job_id }, { offset, limit });
    return largestReply(limit, (count) => ({
      limit,
      ...toPage(results.slice(0, count), offset, total),
      note: UNTRUSTED,
    }));
  },
});

export const batchTools: Tool[] = [submit, delegate, query];

/** Models often send a list or an object as a text of JSON. */
function fromJsonText(value: unknown): unknown {
  return typeof value === 'string' ? (parseJson(value) ?? value) : value;
}

async function submitFor(
  args: z.output<typeof batchArguments>,
  { bridge, caller }: Call,
): Promise<Submitted<BatchJob>> {
  const { batchIntake } = await import('../batch/submit.js');
  return submitJob(bridge, batchIntake, {
    caller,
    requestId: args.request_id,
    instructions: args.instructions,
    maxSteps: args.max_steps,
    task: {
      type: args.task_type,
      profile: args.profile,
      schemaName: args.output_schema,
      // Clients that fill in every argument send these empty.
      ...(args.labels?.length ? { labels: args.labels } : {}),
      ...(args.answer_schema && Object.keys(args.answer_schema).length > 0 ? { schema: args.answer_schema } : {}),
    },
    inputs: args.input_paths,
  });
}

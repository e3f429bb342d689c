import * as z from 'zod';
import { absolutePath, flag, integer, lazySection, list, matching, path, section, text } from './fields.js';

const name = matching(/^[A-Za-z][\w.-]{0,63}$/, 'up to 64 letters, digits, _, . or -, starting with a letter');

function named<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return z.record(name, value, { error: 'must be an object whose keys are plain names' });
}

export const baseUrl = matching(
  /^https?:\/\/[^\s?#@]+$/,
  'an http or https address without a query or a password',
).refine((url) => URL.canParse(url), { error: 'must be a valid address' });

const taskType = lazySection(() => ({
  profile: name.describe('The preset that it uses unless a call names another.'),
  output_schema: name.describe('The schema that it uses unless a call names another.'),
}));

export const workerSection = lazySection(() => ({
  base_url: baseUrl.optional().describe("The model server, such as LM Studio's `http://127.0.0.1:1234/v1`."),
  model: text(256).optional().describe('A model on that server that can call tools.'),
  api_key_file: path().optional().describe("A file that holds the server's key, if it wants one."),
  api_key_env: matching(/^[A-Za-z_]\w{0,127}$/, 'the name of an environment variable')
    .default('LMSTUDIO_API_KEY')
    .describe('The variable that holds the key when there is no `api_key_file`.'),
  context_length: integer(64_000, 10_000_000).default(65_536).describe("The model's context, in tokens."),
  hermes_binary: path().default('hermes').describe('The Hermes program: a path, or a name on PATH.'),
  readable_roots: list(absolutePath()).default([]).describe('Folders that batches and their model may read.'),
  concurrency: integer(1, 4).default(1).describe('Batches that run at once. Later ones wait their turn.'),
  max_queued: integer(1, 1000).default(50).describe('Batches that may wait for their turn.'),
  group_size: integer(1, 50).default(5).describe('Records in one conversation with the model.'),
  max_records: integer(1, 10_000_000).default(1_000_000).describe('Most records in one batch.'),
  call_timeout_seconds: integer(1, 3600).default(240).describe('Time that the model has for one group.'),
  max_runtime_seconds: integer(1, 2_592_000).default(604_800).describe('A batch is stopped after this long.'),
  profiles: named(text(8000)).default({}).describe('More presets: a name, and the prompt that it stands for.'),
  schemas: named(z.record(z.string(), z.unknown(), { error: 'must be a JSON Schema object' }))
    .default({})
    .describe("More schemas: a name, and the JSON Schema of one record's answer."),
  task_types: named(taskType).default({}).describe('More task types: a name, and its `profile` and `output_schema`.'),
  trusted_full: section({
    enabled: flag().default(false).describe('Whether clients may give the model a terminal. It has no sandbox.'),
    working_roots: list(absolutePath()).default([]).describe('Folders in which such a task may start.'),
    require_approval: flag().default(true).describe('Whether each task waits for your approval.'),
    approval_ttl_seconds: integer(60, 86_400).default(3600).describe('How long a task waits for approval.'),
  }).prefault({}),
}));

// Task types, presets and schemas: the built-in ones, and the owner's, which replace any of the same name.
import type { Config } from '../../core/base/config/schema.js';
import { BridgeError } from '../../core/base/errors.js';
import { clip, countChars } from '../../core/base/text/code-points.js';
import type { JsonObject } from '../../core/base/text/json.js';

export type Task = { type: string; profile: string; preset: string; schemaName: string; schema: JsonObject };

/** `labels` and `schema` describe the answer in place of a named schema. */
export type TaskChoice = {
  type: string;
  profile: string | null;
  schemaName: string | null;
  labels?: string[];
  schema?: JsonObject;
};

export const SELF_TEST = 'qwen_tool_test';
export const VERIFICATION = 'verification';

/** What a task's `schemaName` is when the caller gave the schema itself. No configured name has brackets. */
export const GIVEN_SCHEMA = '(given)';
const GIVEN_LABELS = '(labels)';

const MAX_LABELS = 200;
const MAX_LABEL_CHARS = 100;
const MAX_SCHEMA_CHARS = 16_000;

const TASK_TYPES: Config['worker']['task_types'] = {
  custom: { profile: 'general_worker', output_schema: 'summary_v1' },
  asset_classification: { profile: 'asset_worker', output_schema: 'asset_classification_v1' },
  audio_asset_classification: { profile: 'audio_asset_worker', output_schema: 'audio_asset_classification_v1' },
  disassembly_triage: { profile: 'disassembly_triage_worker', output_schema: 'disassembly_triage_v1' },
  [VERIFICATION]: { profile: 'verification_worker', output_schema: 'verification_v1' },
  [SELF_TEST]: { profile: 'verification_worker', output_schema: 'tool_chain_v1' },
};

const PROFILES: Record<string, string> = {
  general_worker: 'You work through records, and judge each one by itself, as the instructions say.',
  asset_worker:
    'You sort the files of a game or an application by kind. Trust content over names: an extension can lie.',
  audio_asset_worker:
    'You sort audio files by their role: music, ambience, dialogue, effect or UI. Duration, channels and tags are good clues.',
  disassembly_triage_worker:
    'You triage disassembled functions. From calls, strings and constants, name the subsystem and propose a function name. Keep what you saw apart from what you guess.',
  verification_worker:
    'You check claims against the facts. Where a record comes with an earlier_result, that is the claim. Disagree only if you can point at evidence.',
};

const string = { type: 'string' };
const summary = (maxLength: number): JsonObject => ({ type: 'string', maxLength });
const evidence = {
  type: 'array',
  items: { type: 'object' },
  description: 'What you relied on, each as {type, location, value}.',
};

const SCHEMAS: Record<string, JsonObject> = {
  summary_v1: answerOf({ summary: summary(600) }),
  asset_classification_v1: answerOf({
    category: { enum: ['model', 'texture', 'animation', 'audio', 'script', 'config', 'unknown'] },
    summary: summary(600),
    evidence,
  }),
  audio_asset_classification_v1: answerOf({
    category: { enum: ['music', 'ambience', 'dialogue', 'effect', 'UI', 'unknown'] },
    summary: summary(600),
    evidence,
  }),
  disassembly_triage_v1: answerOf({ subsystem: string, candidate_name: string, summary: summary(800), evidence }),
  verification_v1: answerOf({ verdict: { enum: ['agree', 'disagree', 'uncertain'] }, summary: summary(600), evidence }),
  tool_chain_v1: answerOf({ answer: string, tools_used: { type: 'array', items: string, minItems: 2 } }),
};

export function catalogueOf(worker: Config['worker']): Pick<Config['worker'], 'task_types' | 'profiles' | 'schemas'> {
  return {
    task_types: { ...TASK_TYPES, ...worker.task_types },
    profiles: { ...PROFILES, ...worker.profiles },
    schemas: { ...SCHEMAS, ...worker.schemas },
  };
}

export function resolveTask(worker: Config['worker'], choice: TaskChoice): Task {
  const { task_types, profiles, schemas } = catalogueOf(worker);
  const usual = pick('task_type', choice.type, task_types);
  const profile = choice.profile ?? usual.profile;
  const task = { type: choice.type, profile, preset: pick('profile', profile, profiles) };
  if ([choice.schemaName, choice.labels, choice.schema].filter(Boolean).length > 1) {
    const action = 'Give only one of labels, answer_schema and output_schema.';
    throw new BridgeError('invalid_argument', 'The answer is described more than once.', action);
  }
  if (choice.labels) return { ...task, schemaName: GIVEN_LABELS, schema: labelSchema(choice.labels) };
  if (choice.schema) return { ...task, schemaName: GIVEN_SCHEMA, schema: checkSize(choice.schema) };
  const schemaName = choice.schemaName ?? usual.output_schema;
  return { ...task, schemaName, schema: pick('output_schema', schemaName, schemas) };
}

function labelSchema(written: string[]): JsonObject {
  const labels = [...new Set(written.map((label) => label.trim()).filter(Boolean))];
  if (labels.length < 2 || labels.length > MAX_LABELS) {
    const message = `A batch takes 2 to ${MAX_LABELS} different labels, and this one has ${labels.length}.`;
    throw new BridgeError('invalid_argument', message, 'List the labels to choose from, such as bug, feature, other.');
  }
  if (labels.some((label) => countChars(label) > MAX_LABEL_CHARS)) {
    const message = `A label has more than ${MAX_LABEL_CHARS} characters.`;
    throw new BridgeError('limit_exceeded', message, 'Shorten it, and explain it in the instructions.');
  }
  const reason = { ...string, description: 'Why, in one short sentence.' };
  return { ...answerOf({ category: { enum: labels }, summary: reason }), required: ['category', 'confidence'] };
}

function checkSize(schema: JsonObject): JsonObject {
  if (JSON.stringify(schema).length <= MAX_SCHEMA_CHARS) return schema;
  const message = `The schema has more than ${MAX_SCHEMA_CHARS} characters.`;
  throw new BridgeError('limit_exceeded', message, 'Shorten it: the model reads it with every group of records.');
}

function pick<Value>(argument: string, name: string, choices: Record<string, Value>): Value {
  if (Object.hasOwn(choices, name)) return choices[name] as Value;
  const message = `There is no ${argument} named "${clip(name, 64)}".`;
  throw new BridgeError('invalid_argument', message, `Use one of ${Object.keys(choices).join(', ')}.`);
}

function answerOf(own: JsonObject): JsonObject {
  const confidence = { type: 'number', minimum: 0, maximum: 1 };
  const properties = { ...own, confidence, needs_review: { type: 'boolean' } };
  return { type: 'object', properties, required: Object.keys(properties) };
}

import { BridgeError } from '../../base/errors.js';
import { isObject, type JsonObject } from '../../base/text/json.js';
import { sha256 } from '../../base/text/sha256.js';
import { HERMES_ID, MODEL_NAME, type ModelChoice } from './job.js';

export const MODEL_OPTIONS: string[] = ['reasoning_effort', 'service_tier'];

const PROVIDER = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;

export function runBody(prompt: string, sessionId: string | null, choice: ModelChoice): JsonObject {
  const fields = {
    session_id: sessionId,
    model: choice.model,
    provider: choice.provider,
    model_options: choice.modelOptions,
  };
  return { input: prompt, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)) };
}

/** The digest that hermes-mcp-bridge stores, so that a request imported from it is still recognised. */
export function fingerprintOf(body: JsonObject): string {
  return sha256(toSpacedJson(body));
}

export function checkId(name: string, value: string): void {
  check(HERMES_ID.test(value), name, 'up to 128 letters, digits, _ or -, starting with a letter or digit');
}

export function checkModelChoice({ model, provider, modelOptions }: ModelChoice): void {
  check(model === null || MODEL_NAME.test(model), 'model', 'up to 256 letters, digits or . _ : / @ + -');
  check(provider === null || PROVIDER.test(provider), 'provider', 'up to 64 letters, digits or . _ -');
  if (modelOptions === null) return;
  const options = Object.entries(modelOptions);
  const valid = options.every(
    ([key, value]) => MODEL_OPTIONS.includes(key) && value.length <= 64 && MODEL_NAME.test(value),
  );
  check(valid && options.length > 0, 'model_options', `an object with a short word for ${MODEL_OPTIONS.join(' or ')}`);
}

function check(valid: boolean, name: string, allowed: string): void {
  if (!valid) throw new BridgeError('invalid_argument', `${name} is malformed.`, `It must be ${allowed}.`);
}

function toSpacedJson(value: unknown): string {
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}: ${toSpacedJson(value[key])}`);
  return `{${pairs.join(', ')}}`;
}

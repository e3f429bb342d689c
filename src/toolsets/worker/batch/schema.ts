import { createContext, runInContext } from 'node:vm';
import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { plainCause } from '../../../core/jobs/cause.js';
import { GIVEN_SCHEMA } from '../tasks.js';

/** Says what is wrong with an answer, if anything is. */
export type Validator = (answer: JsonObject) => string | undefined;

/** As the JSON Schema standard says, unknown keywords and formats are ignored. */
const OPTIONS = { strict: false, validateFormats: false };

/** A caller's `pattern` can take for ever on a short text, and the supervisor could then not even be cancelled. */
const CHECK_TIMEOUT_MS = 1000;

export function compileSchema(name: string, schema: JsonObject): Validator {
  try {
    const ajv = validatorFor(schema.$schema);
    // Ajv knows each dialect's address in one spelling only, and people write it with http or https.
    const validate = ajv.compile({ ...schema, $schema: undefined, $async: false });
    if (![schema.type ?? 'object'].flat().includes('object')) throw new Error('an answer is always an object');
    const check: Validator = (answer) =>
      validate(answer) ? undefined : ajv.errorsText(validate.errors, { dataVar: 'answer' });
    return name === GIVEN_SCHEMA ? withTimeLimit(check) : check;
  } catch (cause) {
    const problem = `cannot be used: ${plainCause((cause as Error).message)}.`;
    if (name === GIVEN_SCHEMA) {
      const action = "Give the JSON Schema of one record's answer.";
      throw new BridgeError('invalid_argument', `The schema ${problem}`, action, { cause });
    }
    const action = 'The owner can correct it in worker.schemas.';
    throw new BridgeError('config_invalid', `The schema ${name} ${problem}`, action, { cause });
  }
}

function validatorFor(address: unknown): Ajv {
  const dialect = String(address ?? '2020-12');
  if (dialect.includes('2020-12') || /json-schema\.org\/schema#?$/.test(dialect)) return new Ajv2020(OPTIONS);
  if (dialect.includes('2019-09')) return new Ajv2019(OPTIONS);
  if (dialect.includes('draft-07')) return new Ajv(OPTIONS);
  throw new Error('its $schema must name 2020-12, 2019-09 or draft-07, or be left out');
}

function withTimeLimit(check: Validator): Validator {
  const context = createContext({ check });
  return (answer) => {
    try {
      return runInContext('check(answer)', Object.assign(context, { answer }), { timeout: CHECK_TIMEOUT_MS });
    } catch (cause) {
      const message = `Checking an answer against the schema did not end within ${CHECK_TIMEOUT_MS / 1000} s, or ran in a circle.`;
      throw new BridgeError('limit_exceeded', message, 'Simplify its patterns and references.', { cause });
    }
  };
}

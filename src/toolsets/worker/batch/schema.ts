import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { plainCause } from '../../../core/jobs/cause.js';

/** Says what is wrong with an answer, if anything is. */
export type Validator = (answer: JsonObject) => string | undefined;

/** As the JSON Schema standard says, unknown keywords and formats are ignored. */
const OPTIONS = { strict: false, validateFormats: false };

export function compileSchema(name: string, schema: JsonObject): Validator {
  const dialect = String(schema.$schema);
  const Dialect = dialect.includes('draft-07') ? Ajv : dialect.includes('2019-09') ? Ajv2019 : Ajv2020;
  const ajv = new Dialect(OPTIONS);
  try {
    const validate = ajv.compile({ ...schema, $async: false });
    if (![schema.type ?? 'object'].flat().includes('object')) throw new Error('an answer is always an object');
    return (answer) => (validate(answer) ? undefined : ajv.errorsText(validate.errors, { dataVar: 'answer' }));
  } catch (cause) {
    const message = `The schema ${name} cannot be used: ${plainCause((cause as Error).message)}.`;
    throw new BridgeError('config_invalid', message, 'The owner can correct it in worker.schemas.', { cause });
  }
}

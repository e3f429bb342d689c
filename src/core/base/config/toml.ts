import { parse, TomlError } from 'smol-toml';
import { BridgeError } from '../errors.js';
import type { JsonObject } from '../text/json.js';

/** An error gives the line's number and never its text, which may hold a secret. */
export function parseToml(text: string, file: string): JsonObject {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new BridgeError('config_invalid', `${file} is not valid TOML, at line ${error.line}.`, 'Correct that line.');
  }
}

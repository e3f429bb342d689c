import { resolve } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { BridgeError, type ErrorCode } from '../errors.js';
import { expandTilde, type Home } from '../home.js';
import { clip } from '../text/code-points.js';
import { dig, isObject } from '../text/json.js';
import { type Config, checkConfig } from './schema.js';
import { readSettingsFile } from './settings-file.js';
import { VARIABLES, variablesInUse, withVariables } from './variables.js';

export type LoadedConfig = { config: Config; warnings: string[] };

/** Reads the config file. Settings given in environment variables override it. */
export function loadConfig(home: Home): LoadedConfig {
  const text = readSettingsFile(home.configFile);
  const loaded =
    text === undefined
      ? { ...parseConfig('{}', home.configFile), warnings: ['There is no bridge-config.json; run `bridge install`.'] }
      : parseConfig(text, home.configFile);
  const variables = variablesInUse();
  if (variables.length === 0) return loaded;
  const result = checkConfig(withVariables(parseDocument(text ?? '{}', home.configFile), variables));
  if (result.success) return { ...loaded, config: result.data };
  const problems = result.error.issues.map(({ path, message }) => {
    const key = formatKey(path);
    return `${variables.find((name) => VARIABLES[name]?.[0] === key.replace(/\[\d+\]$/, '')) ?? key} ${message}`;
  });
  const message = `In the environment, ${[...new Set(problems)].slice(0, 5).join('; ')}.`;
  throw new BridgeError('config_invalid', message, 'Correct or unset it; docs/operator.md lists every variable.');
}

export function parseConfig(text: string, file: string): LoadedConfig {
  const written = parseDocument(text, file);
  const result = checkConfig(written);
  if (!result.success) {
    const problems = new Set(result.error.issues.map(({ path, message }) => `${formatKey(path)} ${message}`));
    const message = `In ${file}, ${[...problems].slice(0, 5).join('; ')}.`;
    throw new BridgeError('config_invalid', message, 'Correct the file; docs/config.md lists every key.');
  }
  const warnings = unknownKeys(written, result.data, []).map((key) => `Unknown key ${clip(key, 120)} is ignored.`);
  if (dig(written, 'schema_version') === undefined) warnings.push('schema_version is missing; 1 is assumed.');
  const { workspaces, allowed_workspaces: shortForm } = result.data.codex;
  if (workspaces && shortForm.some((folder) => !workspaces.some(({ path }) => path === folder))) {
    warnings.push('codex.allowed_workspaces is ignored, since codex.workspaces is present. Move its folders there.');
  }
  return { config: result.data, warnings: warnings.slice(0, 20) };
}

/** A path from the config: `~` is the user's home, and a relative path starts beside the config file. */
export function configuredPath(home: Home, path: string): string {
  return resolve(home.root, expandTilde(path));
}

/** Comments and trailing commas are tolerated, since people edit such a file by hand. */
export function parseDocument(text: string, file: string, code: ErrorCode = 'config_invalid'): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split(/\r\n|\r|\n/).length;
  const message = `${file} is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}.`;
  throw new BridgeError(code, message, 'Correct that line.');
}

/** Parsing drops what the schema does not know, so a key that is gone afterwards is unknown. */
function unknownKeys(written: unknown, parsed: unknown, path: PropertyKey[]): string[] {
  if (Array.isArray(written) && Array.isArray(parsed)) {
    return written.flatMap((item, index) => unknownKeys(item, parsed[index], [...path, index]));
  }
  if (!isObject(written) || !isObject(parsed)) return [];
  return Object.keys(written)
    .filter((key) => key !== '$schema')
    .flatMap((key) =>
      Object.hasOwn(parsed, key) ? unknownKeys(written[key], parsed[key], [...path, key]) : [formatKey([...path, key])],
    );
}

function formatKey(path: PropertyKey[]): string {
  const key = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('');
  return key.slice(1) || 'the top level';
}

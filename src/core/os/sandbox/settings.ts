// Carries the owner's registries, certificates and git identity into a job's home, and leaves the tokens behind.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expandTilde } from '../../base/home.js';
import { isObject, mergeDeep } from '../../base/text/json.js';
import { sha256 } from '../../base/text/sha256.js';
import { type Environment, inheritedEnvironment } from '../environment.js';
import { gitLaunch } from '../git.js';
import { runProgram } from '../run.js';
import { loadFormat } from './formats.js';
import { writeHomeFile } from './home.js';
import {
  CERTIFICATE_KEYS,
  CERTIFICATE_VARIABLES,
  REGISTRY_VARIABLES,
  type Registry,
  registries,
} from './registries.js';
import { homeFolder, type Sandbox } from './sandbox.js';

type Place = Pick<Sandbox, 'folder' | 'home'>;

/** Writes the files, and returns the variables that belong with them. */
export async function carrySettings(sandbox: Place, workspace?: string): Promise<Environment> {
  for (const registry of registries(workspace)) await carryFile(sandbox, registry);
  writeHomeFile(homeFolder(sandbox), '.gitconfig', await gitIdentity());
  const variables: Environment = {};
  for (const [name, value] of Object.entries(inheritedEnvironment())) {
    const carried = CERTIFICATE_VARIABLES.test(name)
      ? carryCertificates(sandbox, value)
      : REGISTRY_VARIABLES.test(name) && withoutLogins(value);
    if (carried) variables[name] = carried;
  }
  return variables;
}

async function carryFile(sandbox: Place, { sources, target, format, keys }: Registry): Promise<void> {
  const texts = sources.map(readText).filter(Boolean);
  if (texts.length === 0) return;
  const { parse, stringify } = await loadFormat(format);
  const choose = (way: string, value: unknown): unknown => {
    if (!keys.test(way)) return undefined;
    if (typeof value !== 'string') return value;
    return CERTIFICATE_KEYS.test(way) ? carryCertificates(sandbox, value) : withoutLogins(value);
  };
  const chosen = texts.map((text) => {
    try {
      return prune(parse(text), [], choose);
    } catch {
      // The owner's own tool cannot read this file either, and a job may not even use that tool.
      return undefined;
    }
  });
  const settings = chosen.filter(isObject).reduce(mergeDeep, {});
  if (Object.keys(settings).length > 0) writeHomeFile(homeFolder(sandbox), target, stringify(settings));
}

/** Keeps what `choose` returns for each plain value, and drops the tables and lists that this leaves empty. */
function prune(value: unknown, way: string[], choose: (way: string, value: unknown) => unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => prune(item, way, choose)).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value)) return choose(way.join('.'), value);
  const entries = Object.entries(value).map(([key, inner]) => [key, prune(inner, [...way, key], choose)]);
  const kept = entries.filter(([, inner]) => inner !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** Drops the login and the query from each URL in a text. Go puts commas or bars between them. */
function withoutLogins(text: string): string {
  // The second form is a password with a slash in it. An @ after a port or a plain host belongs to the path.
  return text.replace(/:\/\/([^\s/]*|[^\s/:]*:(?!\d+\/)[^\s,|@]*)@/g, '://').replace(/\?[^\s,|]*/g, '');
}

/** Copies only the certificates, since such a file may hold a private key too. Returns the path that the job sees. */
function carryCertificates(sandbox: Place, file: string): string | undefined {
  const certificates = readText(expandTilde(file)).match(
    /-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----[^-]+-----END \1-----/g,
  );
  if (!certificates) return undefined;
  const name = `.config/certificates/${sha256(file).slice(0, 16)}.pem`;
  writeHomeFile(homeFolder(sandbox), name, `${certificates.join('\n')}\n`);
  return join(sandbox.home, name);
}

/** The owner's name and address, or stand-ins, so that `git commit` works. Nothing else of the owner's git carries over. */
async function gitIdentity(): Promise<string> {
  const { file, args, env } = gitLaunch(['config', '--global', '--includes', '--null', '--get-regexp', '^user\\.']);
  const result = await runProgram(file, args, { env, cwd: '/' }).catch(() => undefined);
  const settings = result?.stdout.toString().split('\0') ?? [];
  const line = (key: string, standIn: string): string => {
    const start = `user.${key}\n`;
    const owners = settings.findLast((setting) => setting.startsWith(start))?.slice(start.length);
    const value = owners?.replace(/\p{Cc}/gu, '') || standIn;
    return `\t${key} = "${value.replace(/["\\]/g, '\\$&')}"\n`;
  };
  return `[user]\n${line('name', 'Sandbox')}${line('email', 'sandbox@localhost')}`;
}

export function readText(file: string): string {
  try {
    // A workspace's settings may be a pipe or name a device, and reading one would never end.
    return statSync(file).isFile() ? readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : '';
  } catch {
    return '';
  }
}

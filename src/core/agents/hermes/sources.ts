// The files from which Hermes takes its settings, read as Hermes reads them and in its order.
import { join } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { parseDocument } from 'yaml';
import { unlessRefused } from '../../base/attempt.js';
import type { HermesFiles } from '../../base/config/hermes-files.js';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { BridgeError } from '../../base/errors.js';
import { dig } from '../../base/text/json.js';

/** A profile's settings as they are now. An administrator's settings for the whole machine override them. */
export class HermesSources {
  private readonly env: Record<string, string>;
  /** The administrator's files. Hermes ignores one that it cannot read. */
  private readonly pinned: HermesFiles;
  private configs?: unknown[];

  constructor(private readonly files: HermesFiles) {
    const folder = process.env.HERMES_MANAGED_DIR?.trim() || '/etc/hermes';
    this.pinned = { env: join(folder, '.env'), config: join(folder, 'config.yaml') };
    this.env = {
      ...envValues(readHermesFile(files.env)),
      ...unlessRefused(() => envValues(readHermesFile(this.pinned.env))),
    };
  }

  /** A value of `config.yaml`, as it is written. That file is only read if something is asked of it. */
  setting(...keyPath: string[]): unknown {
    this.configs ??= [unlessRefused(() => readHermesConfig(this.pinned)), readHermesConfig(this.files)];
    return this.configs.map((config) => dig(config, ...keyPath)).find((value) => value !== undefined);
  }

  /** The same, with each `${NAME}` that `.env` has filled in. Hermes does that for some settings only. */
  expandedSetting(...keyPath: string[]): unknown {
    const value = this.setting(...keyPath);
    if (typeof value !== 'string') return value;
    return value.replace(/\$\{(\w+)\}/g, (reference, name: string) => this.fromEnvFile(name) ?? reference);
  }

  /**
   * A variable of the gateway. It comes from `.env`, even if it is empty there, and else from a top-level key of
   * `config.yaml`, which is where `hermes config set NAME` puts it.
   */
  variable(name: string): string | undefined {
    const fromEnv = this.fromEnvFile(name);
    if (fromEnv !== undefined) return fromEnv;
    const value = scalarText(this.expandedSetting(name));
    const [, other] = value?.match(/\$\{(\w+)\}/) ?? [];
    if (other) throw this.unresolved(name, this.files.config, other);
    return value;
  }

  private fromEnvFile(name: string): string | undefined {
    const fillIn = (_reference: string, other: string): string => {
      const value = dig(this.env, other);
      if (typeof value === 'string' && !value.includes('${')) return value;
      throw this.unresolved(name, this.files.env, other);
    };
    return scalarText(dig(this.env, name))
      ?.replace(/\$\{(\w+)(?::-[^}$]*)?\}/g, fillIn)
      .trim();
  }

  /** Hermes would look in its own environment next, which the bridge cannot see. */
  private unresolved(name: string, file: string, other: string): BridgeError {
    const where = file === this.files.env ? 'that file' : this.files.env;
    const message = `${name} in ${file} refers to ${other}, which has no plain value in ${where}.`;
    return new BridgeError('config_invalid', message, 'Write the value itself there.');
  }
}

/** The parsed `config.yaml`; undefined if there is none. */
export function readHermesConfig(files: HermesFiles): unknown {
  // Read as Hermes's own parser does: YAML 1.1, where the last of two equal keys wins.
  const document = parseDocument(readHermesFile(files.config), { version: '1.1', uniqueKeys: false });
  const [error] = document.errors;
  if (!error) return document.toJS() ?? undefined;
  const message = `${files.config} is not valid YAML, at line ${error.linePos?.[0].line}.`;
  throw new BridgeError('config_invalid', message, 'Correct that line.');
}

/** Python ends a line at a lone CR too. A missing file is an empty one. */
export function readHermesFile(file: string): string {
  return (readSettingsFile(file) ?? '').replace(/\r(?!\n)/g, '\n');
}

/** For Hermes, `#` starts a comment only after a space. The dotenv package needs none, so such a `#` is masked for it. */
export function envValues(text: string): Record<string, string> {
  const entries = Object.entries(parseEnv(text.replace(/(?<=[^\s"'])#/g, '\0')));
  return Object.fromEntries(entries.map(([name, value]) => [name, value.replaceAll('\0', '#')]));
}

/** Undefined for a list or a map, which `String` and `Number` can throw on. */
export function scalarText(value: unknown): string | undefined {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value).trim() : undefined;
}

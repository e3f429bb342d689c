// What Hermes's own settings say about its API server and its approvals. Every part of the bridge asks here.
import { dirname, join } from 'node:path';
import type { HermesFiles } from '../../base/config/hermes-files.js';
import { BridgeError } from '../../base/errors.js';
import { dig, parseJson } from '../../base/text/json.js';
import type { HermesAddress } from './job.js';
import { HermesSources, readHermesFile, scalarText } from './sources.js';

export type Connection = { url: string; key: string };

type ApprovalSettings = { mode: 'manual' | 'smart' | 'off'; timeoutSeconds: number };

/** With a shorter key, Hermes does not start its API server. */
export const MIN_KEY_CHARS = 16;

const DEFAULT_PORT = 8642;

export function connectionTo({ apiUrl, files }: HermesAddress): Connection {
  const key = apiSetting(files, 'key');
  if (!key) {
    const action = "The owner can run `bridge install` to switch on Hermes's API server.";
    throw new BridgeError('not_configured', `There is no API_SERVER_KEY in ${files.env} or ${files.config}.`, action);
  }
  if (!/^[\x20-\x7e]+$/.test(key)) {
    const message = `API_SERVER_KEY, in ${files.env} or ${files.config}, holds a character that cannot be sent in a header.`;
    throw new BridgeError('config_invalid', message, 'Use a key of printable ASCII characters.');
  }
  return { url: apiUrl?.replace(/\/$/, '') ?? `http://127.0.0.1:${apiPort(files)}`, key };
}

/** The `API_SERVER_*` variables win if they switch the server on. Otherwise they only fill in for the server's section. */
export function apiSetting(files: HermesFiles, name: 'key' | 'port'): string | undefined {
  const sources = new HermesSources(files);
  const variable = sources.variable(`API_SERVER_${name.toUpperCase()}`) || undefined;
  if (variable && isOnByVariables(sources)) return variable;
  const value = sectionSetting(files, sources, 'extra', name) ?? sources.setting('gateway', 'api_server', name);
  return (typeof value === 'boolean' ? undefined : scalarText(value)) ?? variable;
}

export function apiPort(files: HermesFiles): number {
  const port = Number(apiSetting(files, 'port') ?? DEFAULT_PORT);
  if (Number.isInteger(port) && port > 0 && port < 65_536) return port;
  const message = `Hermes's API port, in ${files.env} or ${files.config}, is not a number from 1 to 65535.`;
  throw new BridgeError('config_invalid', message, 'Correct it there, or set api_url.');
}

/** Setting `API_SERVER_KEY` switches the server on. A key in the server's section needs `enabled` as well. */
export function isApiServerOn(files: HermesFiles): boolean {
  const sources = new HermesSources(files);
  const enabled = (): unknown =>
    sources.setting('api_server', 'enabled') ??
    sectionSetting(files, sources, 'enabled') ??
    sources.setting('gateway', 'api_server', 'enabled');
  return Boolean(apiSetting(files, 'key')) && (isOnByVariables(sources) || isTrue(enabled()));
}

/** Whether the default profile's gateway is told to serve the other profiles too. Undefined if that is left to Hermes. */
export function multiplexSetting(files: HermesFiles): boolean | undefined {
  const sources = new HermesSources(files);
  const written =
    sources.variable('GATEWAY_MULTIPLEX_PROFILES') ||
    (sources.setting('multiplex_profiles') ?? sources.setting('gateway', 'multiplex_profiles'));
  return written === undefined || written === null ? undefined : isTrue(written);
}

/** Who answers when Hermes flags a command, and how long it waits. */
export function approvalSettings(files: HermesFiles, from021 = false): ApprovalSettings {
  const sources = new HermesSources(files);
  const written = sources.expandedSetting('approvals', 'mode');
  return {
    mode: written === undefined ? 'smart' : approvalMode(written),
    timeoutSeconds: wholeNumber(sources.expandedSetting('approvals', 'timeout')) ?? defaultApprovalSeconds(from021),
  };
}

export function defaultApprovalSeconds(from021: boolean): number {
  return from021 ? 300 : 60;
}

/** Hermes takes an unknown or empty mode for `manual`. YAML 1.1 reads a bare `off` as false. */
function approvalMode(written: unknown): ApprovalSettings['mode'] {
  const mode = written === false ? 'off' : scalarText(written)?.toLowerCase();
  return mode === 'smart' || mode === 'off' ? mode : 'manual';
}

function isOnByVariables(sources: HermesSources): boolean {
  return Boolean(sources.variable('API_SERVER_KEY')) || isTrue(sources.variable('API_SERVER_ENABLED'));
}

/** The server's section may stand in two places in `config.yaml`, and in the older `gateway.json`. */
function sectionSetting(files: HermesFiles, sources: HermesSources, ...keyPath: string[]): unknown {
  const path = ['platforms', 'api_server', ...keyPath];
  return (
    sources.setting(...path) ??
    sources.setting('gateway', ...path) ??
    dig(parseJson(readHermesFile(join(dirname(files.config), 'gateway.json'))), ...path)
  );
}

function isTrue(value: unknown): boolean {
  return /^(1|true|yes|on)$/i.test(scalarText(value) ?? '');
}

/** As Python's `int`, which cuts off a number's fraction but takes a text only if it is a whole number. */
function wholeNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? Math.trunc(value) : undefined;
  return typeof value === 'string' && /^\s*[+-]?\d+\s*$/.test(value) ? Number(value) : undefined;
}

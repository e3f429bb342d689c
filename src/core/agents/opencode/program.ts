import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { type Home, stateFolder } from '../../base/home.js';
import { inheritedEnvironment } from '../../os/environment.js';
import { findProgram } from '../../os/find.js';
import { runProgram } from '../../os/run.js';
import type { Major } from './job.js';

export type Program = { binary: string; version: string; major: Major };

/** Output that does not look like a version is never shown to a client: the program may not be OpenCode at all. */
const VERSION = /^(?=.*\d)[A-Za-z0-9][A-Za-z0-9 ._/+-]{0,199}$/;

/** Asks the configured program which OpenCode it is. Both versions go by the same name. */
export async function probeOpenCode(bridge: Bridge): Promise<Program> {
  const binary = findOpenCode(bridge);
  const { version_timeout_seconds, max_output_bytes } = bridge.config.opencode;
  const { exitCode, stdout } = await runProgram(binary, ['--version'], {
    env: inheritedEnvironment(),
    cwd: tmpdir(),
    timeoutMs: version_timeout_seconds * 1000,
    maxBytes: max_output_bytes,
  });
  const version = stdout.toString().trim();
  if (exitCode !== 0 || !VERSION.test(version)) {
    const fault = exitCode === 0 ? 'printed no version' : `exited with code ${exitCode}`;
    throw new BridgeError('agent_error', `\`opencode --version\` ${fault}.`, 'Check opencode.binary, or reinstall it.');
  }
  return { binary, version, major: Number(version.match(/\d+/)) >= 2 ? 2 : 1 };
}

/**
 * When version 2's shared service starts, it resumes every interrupted session in the owner's database. Jobs use this
 * one instead, so that a job that was cancelled or killed is never resumed.
 */
export function jobDatabase(home: Home): string {
  return join(stateFolder(home, 'opencode'), 'opencode.db');
}

function findOpenCode({ home, config: { opencode } }: Bridge): string {
  if (!opencode.enabled) {
    throw new BridgeError('not_configured', 'OpenCode is switched off.', 'The owner can set opencode.enabled to true.');
  }
  const binary = findProgram(home, String(opencode.binary));
  if (binary) return binary;
  const action = 'Install it with `npm install -g opencode-ai`, or correct opencode.binary.';
  throw new BridgeError('unavailable', `${opencode.binary} is not a program that can be run.`, action);
}

import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { type Home, stateFolder } from '../../base/home.js';
import { MIB } from '../../base/text/sizes.js';
import { lastWords } from '../../jobs/cause.js';
import { mintId } from '../../jobs/job.js';
import { type Environment, inheritedEnvironment } from '../../os/environment.js';
import { type RunResult, runProgram } from '../../os/run.js';
import { jobDatabase, type Program } from './program.js';

const MAX_SESSION_BYTES = 64 * MIB;
const TIMEOUT_MS = 60_000;

/**
 * hermes-mcp-bridge left its sessions in the owner's database, where the shared service would revive a cancelled job.
 * Such a session goes on as a copy in the jobs' database. The original is only read.
 */
export async function copySession(home: Home, { binary }: Program, sessionId: string, cwd: string): Promise<void> {
  function session(args: string[], where: Environment): Promise<RunResult> {
    const env = { ...inheritedEnvironment(), ...where, PWD: cwd, OPENCODE_DISABLE_PROJECT_CONFIG: '1' };
    const options = { env, cwd, timeoutMs: TIMEOUT_MS, maxBytes: MAX_SESSION_BYTES };
    return runProgram(binary, ['session', ...args, '--standalone'], options);
  }
  const file = join(stateFolder(home, 'opencode'), mintId('import-', 16));
  try {
    const { stdout } = requireSuccess(await session(['export', sessionId], {}));
    writeFileSync(file, stdout, { mode: 0o600 });
    requireSuccess(await session(['import', file, '--directory', cwd], { OPENCODE_DB: jobDatabase(home) }));
  } catch (cause) {
    if (!(cause instanceof BridgeError && cause.code === 'limit_exceeded')) throw cause;
    const message = 'That session is larger than 64 MiB, which is too much to copy.';
    throw new BridgeError('limit_exceeded', message, 'Leave session_id out to begin a new one.', { cause });
  } finally {
    rmSync(file, { force: true });
  }
}

function requireSuccess(result: RunResult): RunResult {
  if (result.exitCode === 0) return result;
  const message = `OpenCode could not copy that session from the owner's database. ${lastWords(result.stderr.toString())}`;
  throw new BridgeError('agent_error', message.trim(), 'Leave session_id out to begin a new one.');
}

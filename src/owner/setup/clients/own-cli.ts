import { BridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import { redactSecrets } from '../../../core/base/text/redact.js';
import { basicEnvironment } from '../../../core/os/environment.js';
import { runProgram } from '../../../core/os/run.js';

const TIMEOUT_MS = 60_000;

/** Runs a client's own `mcp` command. */
export async function runClientCli(program: string, args: string[], cwd?: string): Promise<void> {
  const env = basicEnvironment(['CODEX_HOME', 'CLAUDE_CONFIG_DIR']);
  const { exitCode, stderr } = await runProgram(program, ['mcp', ...args], { env, cwd, timeoutMs: TIMEOUT_MS });
  if (exitCode === 0) return;
  const message = `\`${program} mcp ${args[0]}\` failed: ${clip(redactSecrets(stderr.toString().trim()), 300)}`;
  throw new BridgeError('agent_error', message, 'Mend that, or add --print and paste the entry by hand.');
}

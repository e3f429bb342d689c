import { BridgeError } from '../../core/base/errors.js';
import { clip } from '../../core/base/text/code-points.js';
import { redactSecrets } from '../../core/base/text/redact.js';
import { MIB } from '../../core/base/text/sizes.js';
import { type RunOptions, runProgram } from '../../core/os/run.js';

/** Runs one step of making a release, and returns its output. If it fails, the error quotes its last lines. */
export async function runStep(title: string, file: string, args: string[], options: RunOptions): Promise<Buffer> {
  const limits = { timeoutMs: 15 * 60_000, maxBytes: 16 * MIB };
  const { exitCode, stdout, stderr } = await runProgram(file, args, { ...limits, ...options });
  if (exitCode === 0) return stdout;
  const output = (stderr.length > 0 ? stderr : stdout).toString();
  const lines = redactSecrets(output)
    .split('\n')
    .map((line) => line.trim());
  const telling = lines.filter((line) => line && !/^(npm (warn|notice)|at )/.test(line));
  const message = `${title} failed: ${clip(telling.slice(-12).join(' | '), 1000)}`;
  throw new BridgeError('unavailable', message.replace(/\.?$/, '.'), 'Mend that, and try again.');
}

// `caller.js SCRIPT [starved]` runs a shell script through runProgram, and prints the error if there is one.
import { openSync } from 'node:fs';
import { runProgram } from '../../../src/core/os/run.js';

const [script, starved] = process.argv.slice(2);
// Made now, since that takes a descriptor.
const { stdout } = process;

try {
  while (starved) openSync('/dev/null');
} catch {
  // None is left.
}
await runProgram('sh', ['-c', script], { timeoutMs: 100_000 }).catch(({ message }) => stdout.write(message));

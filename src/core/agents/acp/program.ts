// How an agent's program is started in the sandbox, and what it needs there.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { BridgeError } from '../../base/errors.js';
import { digString, parseJson } from '../../base/text/json.js';
import { runProgram } from '../../os/run.js';
import { findOnPath } from '../../os/search-path.js';
import { shebangOf } from '../../os/trust.js';
import { installationOf } from '../draft-shares.js';
import type { AcpPlan } from './plan.js';

/** A script for Node is given one that is new enough for it, which need not be the one that the project uses. */
export async function startOf(
  title: string,
  found: string,
  args: string[],
): Promise<Pick<AcpPlan, 'program' | 'args' | 'installation'>> {
  const real = realpathSync(found);
  const installation = [installationOf(real)];
  if (shebangOf(real).join(' ') !== '/usr/bin/env node') return { program: found, args, installation };
  return { program: await nodeFor(title, found, real), args: [real, ...args], installation };
}

async function nodeFor(title: string, found: string, script: string): Promise<string> {
  const range = validRange(digString(packageAround(script), 'engines', 'node')) ?? '*';
  // npm puts a program beside the Node that installed it, and a client may have taken that folder out of PATH.
  const candidates = [findOnPath('node', dirname(found)), findOnPath('node'), process.execPath];
  const seen = new Set<string>();
  for (const node of new Set(candidates.filter((path) => path !== undefined))) {
    const [version = '', path = node] = await askNode(node);
    if (satisfies(version, range, { includePrerelease: true })) return path;
    if (version) seen.add(version);
  }
  const message = `${title} needs Node ${range}, and the bridge found only ${[...seen].join(' and ')}.`;
  throw new BridgeError('unavailable', message, 'Install a newer Node, and install the agent again with its npm.');
}

/** Its version and its real path. A version manager's stand-in would choose anew in each project. */
async function askNode(node: string): Promise<string[]> {
  if (realpathSync(node) === process.execPath) return [process.version, process.execPath];
  const { stdout } = await runProgram(node, ['--print', 'process.version + "\\n" + process.execPath'], { cwd: '/' });
  return stdout.toString().trim().split('\n');
}

function packageAround(path: string): unknown {
  const file = join(dirname(path), 'package.json');
  if (existsSync(file)) return parseJson(readFileSync(file, 'utf8'));
  return path === '/' ? undefined : packageAround(dirname(path));
}

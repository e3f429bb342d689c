import { type ParseArgsConfig, parseArgs } from 'node:util';
import { printError } from './cli/output.js';
import { setAgentFacts } from './core/base/bridge/agent-facts.js';
import { toBridgeError } from './core/base/errors.js';
import { homeFlag, locateHome } from './core/base/home.js';
import { restoreFullPath } from './core/os/search-path.js';
import { guardPrograms } from './core/os/trust.js';
import { AGENTS } from './toolsets/agents.js';

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;

export async function main(argv: string[]): Promise<void> {
  try {
    restoreFullPath();
    setAgentFacts(AGENTS);
    guardPrograms(locateHome(homeFlag(argv)));
    if (!(await runWithoutOclif(argv))) await (await import('./cli/oclif.js')).runOclif(argv);
  } catch (cause) {
    printError(toBridgeError(cause), argv.includes('--json'));
  }
}

/** `serve` and `version` skip oclif to start faster. Their help and usage errors still use it. */
async function runWithoutOclif([command, ...args]: string[]): Promise<boolean> {
  if (command === 'serve') {
    const flags = tryParse({
      args,
      options: { home: text, init: flag, tunnel: flag, toolsets: text, protocol: text, 'max-wait': text },
    });
    const wait = flags?.['max-wait'];
    if (!flags || (wait !== undefined && !/^([1-9]|[1-5]\d|60)$/.test(wait))) return false;
    const { protocol } = flags;
    if (protocol !== undefined && protocol !== 'legacy' && protocol !== 'auto') return false;
    await (await import('./cli/serve.js')).serve({
      ...flags,
      protocol,
      'max-wait': wait === undefined ? undefined : Number(wait),
    });
    return true;
  }

  const flags = command === 'version' && tryParse({ args, options: { home: text, json: flag } });
  if (flags) await (await import('./cli/version.js')).printVersion(flags);
  return Boolean(flags);
}

function tryParse<Config extends ParseArgsConfig>(
  config: Config,
): ReturnType<typeof parseArgs<Config>>['values'] | undefined {
  try {
    return parseArgs(config).values;
  } catch {
    return undefined;
  }
}

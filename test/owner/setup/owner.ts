// A user account of its own, whose PATH holds only what a test puts there. Its systemd is a fake.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, vi } from 'vitest';
import which from 'which';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { LAUNCHER, runCli } from '../../support/cli.js';
import { fakeSystemd } from '../../support/fake-systemd.js';
import { runOnTerminal } from '../../support/pty.js';
import { scratch, writeFiles } from '../../support/scratch.js';

const TOOLS = ['true', 'script', 'stty', 'sh', 'bash', 'env', 'rm', 'chmod'];

const OUTSIDE_SETTINGS =
  /^(BRIDGE_|HERMES_|CODEX_|CLAUDE_|GEMINI_|XDG_|WSL_|API_SERVER_|OPENAI_|CONTROL_PLANE_|TUNNEL_)/;

afterEach(() => vi.unstubAllEnvs());

/** `files` are relative to the user's home. `config` is written only if it is given. */
export function newOwner({ name = 'ada lovelace', files = {}, config = undefined, env = {}, systemd = {} } = {}) {
  const folder = scratch();
  const user = join(folder, name);
  const home = join(user, '.hermes-bridge');
  const manager = fakeSystemd(join(folder, 'bin'), systemd);
  const { bin } = manager;
  const link = (command: string, target: string) => symlinkSync(target, join(bin, command));
  link('node', process.execPath);
  for (const tool of TOOLS) link(tool, which.sync(tool));
  mkdirSync(user);
  writeFiles(user, files);
  if (config) {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const text = typeof config === 'string' ? config : JSON.stringify({ schema_version: 1, ...config });
    writeFileSync(join(home, 'bridge-config.json'), text, { mode: 0o600 });
  }
  const fullEnv: Record<string, string> = { ...env, HOME: user, PATH: bin };
  const read = (path: string) => (existsSync(join(user, path)) ? readFileSync(join(user, path), 'utf8') : undefined);

  return {
    folder,
    user,
    home,
    bin,
    env: fullEnv,
    systemd: manager,
    link,
    read,
    config: () => JSON.parse(read('.hermes-bridge/bridge-config.json')),
    script: (command: string, body: string) =>
      writeFileSync(join(bin, command), `#!/bin/sh\n${body}\n`, { mode: 0o755 }),
    run: (args: string[], options = {}) => runCli(args, { env: fullEnv, cwd: user, ...options }),
    terminal: (args: string[]) => runOnTerminal(process.execPath, [LAUNCHER, ...args], { env: fullEnv, cwd: user }),
    /** Makes this process the owner's until the test ends, for cases that need no process of their own. */
    enter(bridgeHome = home) {
      for (const variable of Object.keys(process.env)) {
        if (OUTSIDE_SETTINGS.test(variable)) vi.stubEnv(variable, undefined);
      }
      for (const [variable, value] of Object.entries(fullEnv)) vi.stubEnv(variable, value);
      return new Bridge(locateHome(bridgeHome));
    },
  };
}

export function named(checks, name: string) {
  return checks.find((check) => check.name === name);
}

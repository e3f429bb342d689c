// The private home of one Hermes. The owner's own Hermes home is never read or written.
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { OFFLINE } from '../../../core/agents/hermes/offline.js';
import { NO_SELF_INSTALL } from '../../../core/agents/hermes/self-installing.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import type { Environment } from '../../../core/os/environment.js';

/** No setting stops Hermes's update check, but a cached result dated far in the future does. */
const UPDATE_CHECK = { ts: 1e11, behind: 0, rev: null, ver: '0.19.0' };

/** Fills `folder`, and returns the variables that make a Hermes live there. */
export function writeHermesHome(folder: string, settings: JsonObject): Environment {
  const home = join(folder, 'home');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  // JSON is YAML.
  writeFileSync(join(home, 'config.yaml'), JSON.stringify({ ...OFFLINE, ...settings }), { mode: 0o600 });
  writeFileSync(join(home, '.update_check'), JSON.stringify(UPDATE_CHECK), { mode: 0o600 });
  return {
    ...NO_SELF_INSTALL,
    HERMES_HOME: home,
    // In the real HOME, Hermes would find other agents' sign-ins and fall back on their providers.
    HOME: folder,
    HERMES_REAL_HOME: homedir(),
    PYTHONUSERBASE: process.env.PYTHONUSERBASE ?? join(homedir(), '.local'),
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

// The real Qwen Code, set up to contact nothing but the scripted model.
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installedAgent, isolatedEnv, makeFolder } from './agent-files.js';

const QWEN = installedAgent('node_modules/.bin/qwen');

const NODE = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.BRIDGE_TEST_NODE24;

/** For `describeUnless`. */
export const qwenMissing = NODE ? undefined : 'run scripts/install-node24.sh DIR, and set BRIDGE_TEST_NODE24';

/** Links it beside a Node that is new enough, as npm installs it under nvm, and returns that link. */
export function installQwen(folder) {
  const bin = makeFolder(folder, 'newer-node/bin');
  symlinkSync(NODE, join(bin, 'node'));
  symlinkSync(QWEN, join(bin, 'qwen'));
  return join(bin, 'qwen');
}

/** Writes its settings as its /auth command does, and returns the whole environment. */
export function writeQwenConfig(folder, modelUrl, { key = 'unused', retries = 0 } = {}) {
  const env = isolatedEnv(folder);
  const generationConfig = { maxRetries: retries };
  const settings = {
    modelProviders: { openai: [{ id: 'scripted', baseUrl: modelUrl, envKey: 'SCRIPTED_KEY', generationConfig }] },
    env: { SCRIPTED_KEY: key },
    security: { auth: { selectedType: 'openai' } },
    model: { name: 'scripted' },
  };
  writeFileSync(join(makeFolder(env.HOME, '.qwen'), 'settings.json'), `${JSON.stringify(settings, null, 2)}\n`);
  return env;
}

// `bridge agents add NAME --save-key`: keeps an agent's key in the home.
import { chmodSync } from 'node:fs';
import { definitionOf } from '../../core/agents/acp/agents.js';
import { savedKeyFile } from '../../core/agents/acp/custom-key.js';
import { checkHoldsNoKey } from '../../core/agents/acp/custom-planner.js';
import { plannerOf } from '../../core/agents/drafts/agents.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { writeSettingsFile } from '../../core/base/config/write-file.js';
import { BridgeError } from '../../core/base/errors.js';
import { editConfig } from '../../core/os/edit-config.js';

export type KeyReader = () => Promise<string>;

const MAX_KEY_CHARS = 4096;

export async function replaceKey(bridge: Bridge, [name = '', ...others]: string[], readKey: KeyReader): Promise<void> {
  if (others.length > 0) throw new BridgeError('usage', '--save-key saves the key of one agent.', 'Give one name.');
  const agent = definitionOf(bridge, name);
  if (!agent) return saveBuiltInKey(bridge, name, readKey);
  await saveKey(bridge, name, readKey, (key) => checkHoldsNoKey(agent, key));
  editConfig(bridge.home, [
    { key: ['jobs', 'custom_agents', name, 'saved_key'], value: true },
    { key: ['jobs', 'custom_agents', name, 'key_variable'], value: undefined },
  ]);
}

async function saveBuiltInKey(bridge: Bridge, name: string, readKey: KeyReader): Promise<void> {
  const planner = await plannerOf(name, bridge);
  if (!planner.keyFile) {
    const message = `The key of ${name} is read from its own settings, so there is none to save.`;
    throw new BridgeError('usage', message, 'Leave --save-key out. If it has no key, you are told where to put one.');
  }
  await saveKey(bridge, name, readKey, planner.keyFile.check);
  editConfig(bridge.home, [{ key: planner.keyFile.setting, value: savedKeyFile(bridge.home, name) }]);
}

/** `check` throws to refuse the key, and nothing is written then. */
export async function saveKey(
  { home }: Bridge,
  name: string,
  readKey: KeyReader,
  check: (key: string) => void,
): Promise<void> {
  // A key that is copied from a script or an env file often comes with its quotes.
  const key = (await readKey()).trim().replace(/^(["'])(.*)\1$/, '$2');
  if (!/^[!-~]+$/.test(key) || key.length > MAX_KEY_CHARS) {
    const message = `A key is one word of 1 to ${MAX_KEY_CHARS} ASCII characters.`;
    throw new BridgeError('invalid_argument', message, 'Copy it again, with nothing around it.');
  }
  check(key);
  const file = savedKeyFile(home, name);
  writeSettingsFile(file, key);
  chmodSync(file, 0o600);
}

import { BridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import { INSPECTION_TOOLSET } from '../inspect/names.js';

export type ToolsetChoice = { toolsets: string[]; allowNetwork: boolean; includeOptional: boolean };

export const TOOLSETS = {
  local: [
    'terminal',
    'file',
    'code_execution',
    'vision',
    'skills',
    'todo',
    'memory',
    'context_engine',
    'session_search',
    'clarify',
    'delegation',
    'cronjob',
    'computer_use',
    INSPECTION_TOOLSET,
  ],
  network: ['web', 'browser', 'x_search'],
  optional: ['video', 'image_gen', 'video_gen', 'tts', 'stt', 'homeassistant', 'spotify', 'yuanbao'],
};

/** Without a choice, a task gets every toolset that its flags allow. */
export function chooseToolsets({ toolsets, allowNetwork, includeOptional }: ToolsetChoice): string[] {
  const { local, network, optional } = TOOLSETS;
  const asked = toolsets.length > 0 ? toolsets : [...local, ...(allowNetwork ? network : [])];
  const chosen = [...new Set([...asked, ...(includeOptional ? optional : [])])];
  const known = [...local, ...network, ...optional];
  const unknown = chosen.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const message = `There is no toolset named "${clip(unknown, 64)}".`;
    throw new BridgeError('invalid_argument', message, `Choose from ${known.join(', ')}.`);
  }
  const online = chosen.filter((name) => !local.includes(name));
  if (allowNetwork || online.length === 0) return chosen;
  const message = `These toolsets use the network: ${online.join(', ')}.`;
  throw new BridgeError('policy_denied', message, 'Leave them out, or pass allow_network if the user agrees.');
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { dig, isObject, type JsonObject } from '../../../core/base/text/json.js';
import { userConfigFolder } from '../../../core/os/places.js';
import { findOnPath } from '../../../core/os/search-path.js';
import type { Client } from '../client.js';
import { jsonClientAt, SHORT_WAITS } from './json-clients.js';

export const opencode: Client = {
  ...jsonClientAt(placeOfServers),
  title: 'OpenCode',

  async locate(project) {
    const plain = join(project ?? userConfigFolder('opencode'), 'opencode.json');
    return { file: !existsSync(plain) && existsSync(`${plain}c`) ? `${plain}c` : plain, windows: false };
  },

  isInstalled: () => findOnPath('opencode') !== undefined,

  // Its setting for timeouts has another form in each version, so the waits are kept short.
  entry: ({ command, args, env }, existing) => ({
    type: 'local',
    ...existing,
    command: [command, ...args, ...SHORT_WAITS],
    environment: env,
  }),
};

/** Both versions read `mcp`. A file in version 2's own form has the servers one level down. */
function placeOfServers(settings: JsonObject): string[] {
  const inner = dig(settings, 'mcp', 'servers');
  return isObject(inner) && typeof inner.type !== 'string' ? ['mcp', 'servers'] : ['mcp'];
}

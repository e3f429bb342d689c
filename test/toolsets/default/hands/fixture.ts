import { join } from 'node:path';
import { vi } from 'vitest';
import { Bridge } from '../../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../../src/core/base/home.js';
import { listHands, readHands } from '../../../../src/toolsets/default/hands/hands.js';
import { scratch, writeFiles } from '../../../support/scratch.js';

/** An owner whose home folder holds the workspace `work` with `files`, and `outside/beyond.txt` beside it. */
export function owner(files = {}, settings = {}) {
  const user = scratch({ 'outside/beyond.txt': 'SECRET', 'work/plain.txt': 'plain' });
  const root = join(user, 'work');
  writeFiles(root, files);
  vi.stubEnv('HOME', user);
  const bridge = new Bridge(locateHome(join(user, 'bridge-home')));
  const configure = (hands, rest = {}) => {
    const config = { ...rest, hands: { enabled: true, workspaces: [{ name: 'work', path: root }], ...hands } };
    writeFiles(bridge.home.root, { 'bridge-config.json': JSON.stringify(config) });
  };
  configure(settings);
  const list = (path = '', limit = 100) => listHands(bridge, { workspace: 'work', path, limit });
  return {
    user,
    root,
    bridge,
    configure,
    list,
    moveWorkspace: (path, rest = {}) => configure({ workspaces: [{ name: 'work', path }] }, rest),
    read: (path) => readHands(bridge, { workspace: 'work', path }),
    names: async (path = '', limit = 100) => (await list(path, limit)).entries.map(({ name }) => name),
  };
}

/** The code with which a call is refused. */
export function refusal(call) {
  return call.then(
    () => 'allowed',
    (error) => error.code,
  );
}

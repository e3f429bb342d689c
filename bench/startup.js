// From spawn through `initialize` to the `tools/list` reply, beside @modelcontextprotocol/server-filesystem, with the
// resident memory at that moment; and `bridge version` beside `node -e 0`. Medians of 51 interleaved rounds.
import { spawnSync } from 'node:child_process';
import { LAUNCHER, writeHome } from '../test/support/bridge.js';
import { inScratch, median, memoryMb, sideBySide, timeMs } from './support/measure.js';
import { FILESYSTEM_SERVER, startServer } from './support/stdio.js';

const ROUNDS = 51;

export default function startup() {
  return inScratch(async (folder) => {
    const home = writeHome(folder, { codex: { allowed_workspaces: [folder] } });
    const { ours, peer } = await sideBySide(ROUNDS, {
      ours: () => listTools([LAUNCHER, 'serve', '--home', home]),
      peer: () => listTools([FILESYSTEM_SERVER, folder]),
    });
    const { version, node } = await sideBySide(ROUNDS, {
      version: () => timeMs(() => runNode([LAUNCHER, 'version', '--home', home])),
      node: () => timeMs(() => runNode(['-e', '0'])),
    });
    const both = (key) => ({ ours: median(ours.map((run) => run[key])), peer: median(peer.map((run) => run[key])) });
    return [
      { name: 'Spawn to `tools/list`, against server-filesystem', ...both('ms'), unit: 'ms', limit: 0.6 },
      { name: 'Memory at that moment', ...both('mb'), unit: 'MB', limit: 1 },
      {
        name: '`bridge version`, against `node -e 0`',
        ours: median(version),
        peer: median(node),
        unit: 'ms',
        limit: 5,
      },
    ];
  });
}

async function listTools(args) {
  const start = performance.now();
  const server = await startServer(args);
  const { tools } = await server.request('tools/list');
  const sample = { ms: performance.now() - start, mb: memoryMb(server.pid) };
  await server.close();
  if (tools.length === 0) throw new Error(`${args[0]} lists no tools`);
  return sample;
}

function runNode(args) {
  const { status } = spawnSync(process.execPath, args, { env: { PATH: process.env.PATH } });
  if (status !== 0) throw new Error(`node ${args.join(' ')} exited with ${status}`);
}

// tunnel-client's environment overrides its profile, so the safeguards set here apply whoever wrote the profile.
import { join } from 'node:path';
import { type Home, stateFolder } from '../../../core/base/home.js';
import type { Environment } from '../../../core/os/environment.js';
import { withNewFolder } from '../../../core/os/files/scratch.js';
import { KEY_VARIABLE } from './key.js';

/** Variables that we drop. Left over from another tunnel, they would change what this one serves, or to whom. */
const IGNORED = [
  // These would replace the bridge with another server, add a server, or join another tunnel.
  /^(MCP_COMMAND|MCP_SERVER_URL|CONTROL_PLANE_TUNNEL_ID|CONTROL_PLANE_POLL_CHANNELS)$/,
  // These would open further ways into this machine.
  /^(HARPOON_|CLOUDFLARED_|TUNNEL_CLIENT_CODEX_)/,
  // These would move, expose or open tunnel-client's admin page.
  /^(HEALTH_LISTEN_ADDR|HEALTH_UNIX_SOCKET|ALLOW_REMOTE_UI|OPEN_WEB_UI)$/,
];

/**
 * tunnel-client starts `codex app-server` with the key, and no setting turns that off, so we substitute `sleep`. For 20
 * s tunnel-client restarts that program whenever it ends, so `false` would keep a core busy.
 */
export const NO_CODEX = {
  TUNNEL_CLIENT_CODEX_APP_SERVER_CMD: '/bin/sleep',
  TUNNEL_CLIENT_CODEX_APP_SERVER_ARGS: '1',
} as const;

/** Linux's limit for the path of a Unix socket. */
const MAX_SOCKET_BYTES = 107;

const SOCKET_NAME = 'tunnel.sock';

export function ignoredVariables(): string[] {
  return Object.keys(process.env).filter(isIgnored);
}

/** All other variables pass: `serve` inherits them, and jobs need their providers' keys. */
export function clientEnvironment(key: string): Environment {
  const inherited = Object.entries(process.env as Environment).filter(([name]) => !isIgnored(name));
  return {
    MCP_STDIO_SEND_INITIALIZED_NOTIFICATION: 'true',
    ...Object.fromEntries(inherited),
    ...NO_CODEX,
    // `tunnel-client doctor` tries to bind the admin page's address. Give it any free port, and clear the profile's
    // socket, which a running tunnel may hold.
    HEALTH_LISTEN_ADDR: '127.0.0.1:0',
    HEALTH_UNIX_SOCKET: '',
    [KEY_VARIABLE]: key,
  };
}

/** The admin page asks for no credentials, so it gets a socket in a folder that only the owner can enter. */
export async function withAdminSocket<Result>(home: Home, use: (socket: string) => Promise<Result>): Promise<Result> {
  const inHome = join(stateFolder(home), SOCKET_NAME);
  if (Buffer.byteLength(inHome) <= MAX_SOCKET_BYTES) return use(inHome);
  // Not in TMPDIR, whose path may be just as long.
  return withNewFolder('/tmp/hermes-bridge-', (folder) => use(join(folder, SOCKET_NAME)));
}

function isIgnored(name: string): boolean {
  return IGNORED.some((pattern) => pattern.test(name));
}

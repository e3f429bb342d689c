// Tailscale Serve is the usual way from a phone to the page. The bridge only reads its status: serving needs root or
// Tailscale's operator, so the owner types that command.
import { digList, parseJson } from '../../core/base/text/json.js';
import { runProgram } from '../../core/os/run.js';
import { findOnPath } from '../../core/os/search-path.js';

/** Not 443, where Funnel may carry `serve --http` to the open internet. */
const HTTPS_PORT = 8443;

/** The address that the page would have, if Tailscale is installed and can get this machine a certificate. */
export async function tailscaleOrigin(): Promise<string | undefined> {
  if (!findOnPath('tailscale')) return undefined;
  const status = await runProgram('tailscale', ['status', '--json', '--peers=false']).catch(() => undefined);
  const [name] = digList(parseJson(status?.stdout.toString() ?? ''), 'CertDomains');
  return typeof name === 'string' && /^[a-z\d.-]+$/.test(name) ? `https://${name}:${HTTPS_PORT}` : undefined;
}

/** The command that puts the page at `origin`, if that is an address of Tailscale's. */
export function serveCommand(origin: string, pagePort: number): string | undefined {
  const { hostname, port } = new URL(origin);
  return hostname.endsWith('.ts.net') ? `sudo tailscale serve --bg --https=${port || 443} ${pagePort}` : undefined;
}

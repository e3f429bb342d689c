// Whether the links in notices and replies lead anywhere.
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { systemCode } from '../../core/base/errors.js';
import { Service } from '../../core/os/service/service.js';
import { PAGE_SERVICE } from '../page/service.js';
import { serveCommand } from '../setup/tailscale.js';

export const PROXY_CHECK = 'Page by proxy';

/** Tailscale fetches a certificate during the first request, which takes several seconds. */
const TIMEOUT_MS = 15_000;

export async function pageChecks(bridge: Bridge): Promise<Check[]> {
  const { origin, port } = bridge.config.ui;
  const { installed } = new Service(bridge.home, PAGE_SERVICE);
  if (!origin && !installed) return [];
  const restart = ownerCommand(bridge.home, 'ui', ...(installed ? ['service', 'restart'] : []));
  const local = await check('Page', async () => {
    const url = localPageUrl(port);
    const problem = await visitPage(url);
    return problem
      ? { status: 'WARN', detail: `${url} ${problem}.`, fix: restart }
      : `It asks for the password at ${url}`;
  });
  if (!origin || local.status !== 'PASS') return [local];
  return [local, await check(PROXY_CHECK, () => tryProxy(origin, port, restart))];
}

export function localPageUrl(port: number): string {
  return `http://127.0.0.1:${port}`;
}

/** What is wrong at that address, or undefined if the sign-in form answers. The form is known by its cookie. */
export async function visitPage(url: string): Promise<string | undefined> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const { status, headers, body } = await fetch(url, { redirect: 'manual', signal });
    await body?.cancel();
    if (headers.get('set-cookie')?.includes('bridge_owner')) return undefined;
    return `answers with HTTP ${status}, and not with the page`;
  } catch (error) {
    const reason = signal.aborted ? 'timed out' : systemCode((error as Error).cause);
    return `does not answer (${reason ?? 'no connection'})`;
  }
}

/** Only a warning, since a phone may reach a proxy that this machine cannot. */
async function tryProxy(origin: string, port: number, restart: string): Promise<Finding> {
  const problem = await visitPage(origin);
  if (!problem) return `This machine reaches it at ${origin}`;
  const point = serveCommand(origin, port) ?? `Point your proxy at ${localPageUrl(port)}.`;
  // The page refuses a proxy's name that was set after it started.
  const fix = problem.includes('HTTP 403')
    ? `If the page began before ui.origin was set, restart it: ${restart}`
    : point;
  return { status: 'WARN', detail: `From this machine, ${origin} ${problem}.`, fix };
}

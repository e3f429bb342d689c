// The part of `install` that sets up the owner's page.
import { setTimeout as delay } from 'node:timers/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { Check } from '../../../core/base/check.js';
import { steadyMs } from '../../../core/base/clock.js';
import { isLoopbackUrl } from '../../../core/base/config/sections/http.js';
import { editConfig } from '../../../core/os/edit-config.js';
import { Service } from '../../../core/os/service/service.js';
import { localPageUrl, PROXY_CHECK, visitPage } from '../../doctor/page.js';
import { definePageService, PAGE_SERVICE } from '../../page/service.js';
import { workingCommand } from '../command-link.js';
import { serveCommand } from '../tailscale.js';

/** `origin` is left out for a page that only this machine reaches. `service` is false where there is no systemd. */
export type PageChoice = { origin?: string; approvals: boolean; service: boolean };

const START_MS = 15_000;

/** The owner password must exist by now. */
export async function setUpPage(bridge: Bridge, choice: PageChoice, report: (change: string) => void): Promise<void> {
  const { origin, approvals } = choice;
  const set = (key: string, value: unknown): boolean => editConfig(bridge.home, [{ key: ['ui', key], value }]);
  if (origin && set('origin', origin)) report(`Set the page's address to ${origin}.`);
  if (approvals !== bridge.config.ui.allow_approvals && set('allow_approvals', approvals)) {
    report(`Switched ${approvals ? 'on' : 'off'} approving and applying on the page.`);
  }
  if (!choice.service) return;
  const service = new Service(bridge.home, PAGE_SERVICE);
  await service.install(definePageService(bridge));
  // A page that is running already reads its address only when it starts.
  await service.control('restart');
  report(`Installed and started ${service.unit}.`);
  await awaitPage(bridge.config.ui.port);
}

/** What is left for the owner to do, going by the closing `checks`. */
export function pageSteps({ home, config }: Bridge, { origin, service }: PageChoice, checks: Check[]): string[] {
  const { port } = config.ui;
  const reached = checks.some(({ name, status }) => name === PROXY_CHECK && status === 'PASS');
  const steps = [
    service
      ? 'To keep the page running after you log out: loginctl enable-linger'
      : `Run the page in a terminal, since there is no systemd here: ${workingCommand(home, 'ui')}`,
  ];
  if (!origin) return steps;
  const serve = serveCommand(origin, port);
  const proxy = serve ? `Have Tailscale serve the page: ${serve}` : `Point your proxy at ${localPageUrl(port)}.`;
  const needsProxy = !reached && origin !== localPageUrl(port);
  const where = isLoopbackUrl(origin) ? 'on this machine' : `on your phone${serve ? ', with Tailscale on' : ''}`;
  return [...steps, ...(needsProxy ? [proxy] : []), `Open ${origin} ${where}, and sign in.`];
}

/** systemd returns before the page listens. If it never does, the closing checks say so. */
async function awaitPage(port: number): Promise<void> {
  const deadline = steadyMs() + START_MS;
  while ((await visitPage(localPageUrl(port))) && steadyMs() < deadline) await delay(200);
}

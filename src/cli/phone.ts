// Setting up the page and notices on a terminal: the questions, and what the owner then takes over to a phone.
// All of it goes to stderr, so that no password or topic ends up in a file of results.
import { styleText } from 'node:util';
import { log, note } from '@clack/prompts';
import { renderUnicodeCompact } from 'uqr';
import { failureOf } from '../core/base/attempt.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { isLoopbackUrl, secureOrigin } from '../core/base/config/sections/http.js';
import { BridgeError } from '../core/base/errors.js';
import { Service } from '../core/os/service/service.js';
import { hasUserManager } from '../core/os/service/systemd.js';
import { localPageUrl } from '../owner/doctor/page.js';
import { PAGE_SERVICE } from '../owner/page/service.js';
import type { PageChoice } from '../owner/setup/install/page.js';
import { newTopic, parseTopic, type Topic } from '../owner/setup/notices.js';
import { tailscaleOrigin } from '../owner/setup/tailscale.js';
import { printNotice } from './output.js';
import { askChoice, askSecret, askText, askYesNo, ON_STDERR } from './prompts.js';

const REACHING_THE_PAGE = [
  'The page listens on this machine only. A phone needs a private HTTPS proxy.',
  'The usual one is Tailscale: install it here and on the phone, switch on',
  'HTTPS in its admin console, and run `bridge install` again.',
].join('\n');

/** Asks until the page has an address for a phone and, where systemd is running, a service. */
export async function askPage({ home, config }: Bridge): Promise<PageChoice | undefined> {
  const service = await hasUserManager();
  const { installed } = new Service(home, PAGE_SERVICE);
  if (config.ui.origin && (installed || !service)) return undefined;
  const question = installed
    ? 'Make your page reachable from a phone?'
    : `Set up a web page for reviewing jobs, also from a phone?${service ? ' It runs as a service.' : ''}`;
  if (!(await askYesNo(question, !installed))) return undefined;
  const origin = config.ui.origin ?? (await askOrigin());
  // On a page that is in use, Enter keeps the owner's choice.
  const usual = installed || config.ui.origin ? config.ui.allow_approvals : true;
  const approvals = await askYesNo('May you approve jobs and apply drafts there, once you have signed in?', usual);
  return { origin, approvals, service };
}

async function askOrigin(): Promise<string | undefined> {
  const offered = await tailscaleOrigin();
  if (!offered) note(REACHING_THE_PAGE, 'From a phone', ON_STDERR);
  else if (await askYesNo(`Reach it through Tailscale, at ${offered}?`, true)) return offered;
  const question = 'The https:// address of your proxy (Enter to use the page on this machine only)';
  const typed = await askText(question, (answer) => answer && parseOrigin(answer));
  return typed ? parseOrigin(typed) : undefined;
}

function parseOrigin(typed: string): string {
  const { data, error } = secureOrigin().safeParse(typed);
  if (!error) return data;
  throw new BridgeError('invalid_argument', `It ${error.issues[0]?.message}.`, 'Type it again.');
}

/** Enter declines, since notices leave the machine. */
export async function askNotices({ config }: Bridge): Promise<Topic | undefined> {
  const question = 'Be told through the ntfy app when a job needs you or fails?';
  return !config.notify.url && (await askYesNo(question, false)) ? askTopic() : undefined;
}

export async function askTopic(): Promise<Topic> {
  const question = "Where should notices go? That server sees each job's title, state and link.";
  const where = await askChoice(question, [
    ['new', 'A new secret topic on ntfy.sh, which needs no account'],
    ['own', 'A topic that I have, on any ntfy server'],
  ]);
  if (where === 'new') return newTopic();
  for (;;) {
    const typed = await askSecret('Its address, such as https://ntfy.example.com/TOPIC');
    const refusal = await failureOf(() => parseTopic(typed ?? ''));
    if (!refusal) return parseTopic(typed);
    log.warn(refusal.message, ON_STDERR);
  }
}

/** An owner who typed the address knows it, and it may hold a login, so only a new topic is shown. */
export function showTopic({ url, isNew }: Topic): void {
  if (!isNew) return;
  const { host, pathname } = new URL(url);
  printNotice(`\nIn the ntfy app, subscribe to this topic on ${host}, and keep it secret:\n\n  ${pathname.slice(1)}`);
  printNotice('\nOn Android, you can scan this instead:');
  printQrCode(`ntfy://${host}${pathname}`);
}

/** `password` is one that was just made. */
export function showPage({ config }: Bridge, password: string | undefined): void {
  const { origin, port } = config.ui;
  const address = origin ?? localPageUrl(port);
  const isLocal = isLoopbackUrl(address);
  printNotice(`\nYour page's address${isLocal ? ', on this machine only' : ''}: ${address}`);
  if (!isLocal) printQrCode(address);
  printNotice(
    password
      ? `Sign in with this owner password. Save it now, since it is shown only once:\n\n  ${password}`
      : 'Sign in with your owner password.',
  );
}

/** The blocks stand for the light squares, so the colours are fixed: on a light terminal it would be a negative. */
function printQrCode(text: string): void {
  const lines = renderUnicodeCompact(text, { border: 2 }).split('\n');
  const paint = (line: string): string => styleText(['whiteBright', 'bgBlack'], line, { stream: process.stderr });
  process.stderr.write(`\n${lines.map((line) => `  ${paint(line)}\n`).join('')}\n`);
}

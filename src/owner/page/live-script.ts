// Keeps a page true. It asks the server again and again, and updates the parts that have an id and `data-live`. A page
// whose only such part is the count in its frame asks for `/frame`. It must run before any script that changes the page.
import { SETTLE_MS } from '../../core/os/http/stylesheet.js';
import { PATCH_SCRIPT } from './patch-script.js';

export const LIVE_SCRIPT: string = `{
${PATCH_SCRIPT}
const EVERY_MS = 1500;
const WARN_MS = 5000;
const GIVE_UP_MS = 30000;
const KEEP_CLOSED_MS = 60000;
const MAX_HOLD_MS = 3000;
const END_PX = 24;

const all = (selector) => [...document.querySelectorAll(selector)];
const banner = document.getElementById('banner');
const parts = all('[data-live][id]').filter((part) => !part.parentNode.closest('[data-live]')).map((part) => twinOf(part));
const whole = banner.dataset.refresh === 'page' && parts.length > 1;
const title = document.title.replace(/^\\(\\d+\\) /, '');
const lastOpen = new Map();
let version = '';
let pressedUntil = 0;
let wake;

// A request that has closed keeps its place for a minute, so that the reader sees why and nothing slides under a finger.
function requestsToKeep() {
  for (const card of all('[data-open-request]')) lastOpen.set(card.dataset.openRequest, Date.now());
  for (const [id, time] of lastOpen) if (Date.now() - time > KEEP_CLOSED_MS) lastOpen.delete(id);
  return [...lastOpen.keys()].join();
}

async function refresh() {
  const headers = { 'if-none-match': version, 'x-shown-requests': requestsToKeep() };
  const reply = await fetch(whole ? location.href : '/frame', { headers, signal: AbortSignal.timeout(GIVE_UP_MS) });
  if (reply.status === 401) {
    if (!all('main textarea, main input[type=text]').some((field) => field.value !== field.defaultValue)) location.reload();
    return warn('You are signed out. Copy what you typed, then reload this page.');
  }
  if (reply.status === 304) return warn('');
  if (!reply.ok) return warn('This page could not be refreshed, so it may be out of date. Reload it to see why.');
  const fresh = new DOMParser().parseFromString(await reply.text(), 'text/html');
  while (Date.now() < pressedUntil) await new Promise((done) => setTimeout(done, 50));
  warn('');
  steadily(() => update(fresh));
  version = reply.headers.get('etag') ?? '';
  document.dispatchEvent(new Event('refreshed'));
}

function update(fresh) {
  const following = all('[data-follow]').filter((box) => box.scrollHeight - box.scrollTop - box.clientHeight < END_PX);
  const known = new Set(all('[data-follow]'));
  for (const part of parts) {
    const sent = fresh.getElementById(part.sent.getAttribute('id'));
    if (sent) patch(part, sent);
  }
  const waiting = document.getElementById('waiting').textContent;
  document.title = waiting ? '(' + waiting + ') ' + title : title;
  showLocalTimes();
  showEnds([...following, ...all('[data-follow]').filter((box) => !known.has(box))]);
}

// Keeps the focus through a change. A button that the change brings or moves ignores taps for a moment, since they
// were aimed at something else.
function steadily(change) {
  const focused = document.activeElement;
  const placeOf = (button) => ['x', 'y'].map((axis) => Math.round(button.getBoundingClientRect()[axis])).join();
  const places = new Map(all('main button').map((button) => [button, placeOf(button)]));
  change();
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  const moved = all('main button').filter((button) => places.get(button) !== placeOf(button));
  for (const button of moved) button.animate({ pointerEvents: ['none', 'none'] }, ${SETTLE_MS});
}

function warn(text) {
  if (banner.textContent !== text) steadily(() => (banner.textContent = text));
}

function showEnds(boxes) {
  for (const box of boxes) box.scrollTop = box.scrollHeight;
}

function showLocalTimes() {
  const fields = { year: 'numeric', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short' };
  const format = new Intl.DateTimeFormat(undefined, fields);
  for (const time of all('time[datetime]')) {
    const text = format.format(new Date(time.dateTime));
    if (time.firstChild.data !== text) time.firstChild.data = text;
  }
}

async function keepFresh() {
  const silent = () => warn('The bridge does not answer, so this page may be out of date. Still trying.');
  for (let pause = EVERY_MS; ; ) {
    await new Promise((done) => setTimeout((wake = done), pause));
    if (document.hidden) continue;
    const began = performance.now();
    const timer = setTimeout(silent, WARN_MS);
    await refresh().catch(silent);
    clearTimeout(timer);
    // A page that is slow to make is asked for less often.
    pause = Math.min(Math.max(EVERY_MS, 3 * (performance.now() - began)), WARN_MS);
  }
}

// Nothing changes between a press and its click.
addEventListener('pointerdown', () => (pressedUntil = Date.now() + MAX_HOLD_MS));
for (const name of ['pointerup', 'pointercancel']) addEventListener(name, () => (pressedUntil = Date.now() + 100));
for (const name of ['visibilitychange', 'pageshow', 'online']) addEventListener(name, () => wake());
showLocalTimes();
showEnds(all('[data-follow]'));
keepFresh();
}`;

import { type Context, Hono } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { renderPage } from '../../core/os/http/page.js';
import { PasswordGate } from '../auth/password.js';
import { formField } from './parts.js';
import { newSecret, Sessions } from './sessions.js';

/** Holds the session. Before sign-in it holds a random id, so that wrong passwords throttle only that browser. */
const COOKIE = 'bridge_owner';

const REFUSALS = {
  wrong: { status: 401, text: 'That is not the owner password.' },
  throttled: { status: 429, text: 'Too many tries from this browser. Wait 15 minutes.' },
} as const;

/** The routes for signing in and out, and the middleware that requires a session on all later routes. */
export function signInRoutes(bridge: Bridge): Hono {
  const sessions = new Sessions(bridge);
  const gate = new PasswordGate(bridge);
  const secretOf = (c: Context): string => getCookie(c, COOKIE) ?? '';
  return new Hono()
    .post('/sign-in', async (c) => {
      const next = localPath(await formField(c, 'next'));
      const verdict = await gate.check(await formField(c, 'password'), secretOf(c));
      if (verdict !== 'right') return signInPage(c, next, REFUSALS[verdict]);
      const secure = c.req.header('origin')?.startsWith('https:');
      setCookie(c, COOKIE, sessions.begin(), { httpOnly: true, sameSite: 'Lax', secure, maxAge: sessions.lifeSeconds });
      bridge.audit.record({ component: 'ui', action: 'sign_in', subject: 'owner', outcome: 'ok' });
      return c.redirect(next, 303);
    })
    .use(async (c, next) => {
      if (sessions.has(secretOf(c))) return next();
      return signInPage(c, c.req.method === 'GET' ? localPath(c.req.path + new URL(c.req.url).search) : '/');
    })
    .get('/sign-in', (c) => c.redirect('/'))
    .post('/sign-out', (c) => {
      sessions.end(secretOf(c));
      deleteCookie(c, COOKIE);
      return c.redirect('/', 303);
    });
}

function localPath(path: string): string {
  return /^(\/[\w-]+)+(\?[!-~]*)?$/.test(path) ? path : '/';
}

function signInPage(c: Context, next: string, refusal?: (typeof REFUSALS)[keyof typeof REFUSALS]): Promise<Response> {
  // A cross-site request comes without the cookie, and answering it with a new one would sign the owner out.
  if (!getCookie(c, COOKIE) && c.req.header('sec-fetch-site') !== 'cross-site') {
    setCookie(c, COOKIE, newSecret(), { httpOnly: true, sameSite: 'Lax' });
  }
  const body = html`<form class="card" method="post" action="/sign-in">
    <h1>Sign in</h1>
    ${refusal && html`<p class="notice bad" role="alert">${refusal.text}</p>`}
    <input type="hidden" name="next" value="${next}">
    <label>Owner password
      <input type="password" name="password" autocomplete="current-password" required autofocus>
    </label>
    <div class="actions"><button class="primary">Sign in</button></div>
    <p class="muted">Lost it? Run <code>bridge auth reset-password</code> on your machine.</p>
  </form>`;
  return renderPage(c, { title: 'Sign in', body, status: refusal?.status ?? 401, narrow: true });
}

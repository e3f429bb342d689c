import { createHash } from 'node:crypto';
import type { Context } from 'hono';
import { html, raw } from 'hono/html';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { FORM_SCRIPT } from './form-script.js';
import { STYLESHEET } from './stylesheet.js';

/** Made with hono's `html` tag, which escapes every value put into it. */
export type Html = ReturnType<typeof html>;

export type Page = {
  title: string;
  body: Html;
  /** Links for the bar at the top. */
  nav?: Html;
  status?: ContentfulStatusCode;
  /** A single card, as for signing in. */
  narrow?: boolean;
  /** Our own CSS and JavaScript, never text from elsewhere. The browser runs these and nothing else. */
  style?: string;
  script?: string;
  /** Origins or schemes, besides the page's own, to which a form's answer may redirect. */
  formTargets?: string[];
};

export async function renderPage(c: Context, page: Page): Promise<Response> {
  const { text, headers } = await formatPage(page);
  return c.html(text, page.status ?? 200, headers);
}

/** A whole page that loads nothing from elsewhere and cannot be framed. */
export async function formatPage(page: Page): Promise<{ text: string; headers: Record<string, string> }> {
  const { title, body, nav, narrow, formTargets = [] } = page;
  const style = STYLESHEET + (page.style ?? '');
  const script = FORM_SCRIPT + (page.script ?? '');
  const policy = [
    "default-src 'none'",
    `style-src ${hashSource(style)}`,
    `script-src ${hashSource(script)}`,
    ...(page.script ? ["connect-src 'self'"] : []),
    'img-src data:',
    ["form-action 'self'", ...formTargets].join(' '),
    "frame-ancestors 'none'",
    "base-uri 'none'",
  ];
  const document = await html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} · bridge</title>
<style>${raw(style)}</style>
</head>
<body class="${narrow ? 'narrow' : ''}">
<header><strong>bridge</strong>${nav && html`<nav>${nav}</nav>`}</header>
<main>${body}</main>
<script type="module">${raw(script)}</script>
</body>
</html>`;
  const headers = {
    'content-security-policy': policy.join('; '),
    'x-frame-options': 'DENY',
    'x-content-type-options': 'nosniff',
    // With `no-referrer`, browsers would send our own forms with `Origin: null`.
    'referrer-policy': 'same-origin',
    'cache-control': 'no-store',
  };
  return { text: String(document), headers };
}

/** One of the bridge's messages, with what it puts in backticks shown as code. A backtick inside a word stays. */
export function prose(message: string): Html {
  const pieces = message.split(/(?<![^\s(])`([^`]+)`(?![^\s.,:;)])/);
  return html`${pieces.map((piece, index) => (index % 2 ? html`<code>${piece}</code>` : piece))}`;
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

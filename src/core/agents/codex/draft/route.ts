import { join } from 'node:path';
import { BridgeError } from '../../../base/errors.js';
import { digNumber } from '../../../base/text/json.js';
import { MODEL_CALLS, type Route, type Upstream, urlBelow } from '../../../jobs/relay/route.js';
import { withFileLock } from '../../../os/flock.js';
import { type Routing, readAccount } from './account.js';
import type { CodexPlan } from './plan.js';
import { type Provider, readProvider } from './provider.js';

/** The two lookups bring the account's settings and its organisation's rules, which shape what Codex sends. */
const SUBSCRIPTION_CALLS =
  /^(POST \/backend-api\/codex\/responses(\/compact)?|GET \/backend-api\/(codex\/models|wham\/(settings\/user|config\/bundle)))$/;

const RENEW_BEFORE_SECONDS = 60;

export function codexRoute(plan: CodexPlan): Route {
  if (plan.login === 'subscription') return subscriptionRoute(plan);
  return {
    calls: MODEL_CALLS,
    async upstream(path) {
      const { url, headers } = currentProvider(plan);
      return { url: urlBelow(url.href, path), headers };
    },
  };
}

function subscriptionRoute(plan: CodexPlan): Route {
  let routing: Routing | undefined;
  return {
    calls: SUBSCRIPTION_CALLS,
    async upstream(path, refused) {
      const needsRenewal = (): boolean => isSpent(currentProvider(plan), refused);
      if (refused || !routing || needsRenewal()) {
        // Another job may be renewing the login at this moment, so it is read again once the lock is held.
        await withFileLock(join(plan.codexHome, 'bridge-login.lock'), async () => {
          if (!routing || needsRenewal()) routing = await readAccount(plan, false);
          // Codex renews by itself when it finds the token expired, and forcing it too would rotate the tokens twice.
          if (needsRenewal()) routing = await readAccount(plan, true);
        });
      }
      if (!needsRenewal()) return locate(currentProvider(plan), routing ?? {}, path);
      throw new BridgeError('agent_error', "The owner's ChatGPT login could not be renewed.", 'Run `codex login`.');
    },
  };
}

function isSpent({ claims, headers }: Provider, refused?: Upstream): boolean {
  const expiry = digNumber(claims?.access, 'exp') ?? Number.POSITIVE_INFINITY;
  return expiry < Date.now() / 1000 + RENEW_BEFORE_SECONDS || headers.authorization === refused?.headers.authorization;
}

function locate({ url, accountUrl, headers }: Provider, { origin, region }: Routing, path: string): Upstream {
  if (path.startsWith('/backend-api/wham/')) return { url: urlBelow(accountUrl, after('/backend-api', path)), headers };
  const target = urlBelow(url.href, after('/backend-api/codex', path));
  // Codex routes only turns, and only those that would go to ChatGPT itself.
  if (!origin || path.endsWith('/models') || url.origin !== urlBelow(accountUrl).origin)
    return { url: target, headers };
  return {
    url: new URL(target.pathname + target.search, origin),
    headers: { ...headers, ...(region && { 'x-openai-account-routing-override': region }) },
  };
}

function after(prefix: string, path: string): string {
  return path.slice(prefix.length);
}

function currentProvider(plan: CodexPlan): Provider {
  const provider = readProvider(plan.codexHome, plan.provider);
  if (provider.login === plan.login) return provider;
  throw new BridgeError('conflict', "Codex's kind of login changed after the job was sent.", 'Send the job again.');
}

// A stand-in for ChatGPT's backend and for the issuer of its logins. A refresh token works once, and to use one again
// ends the login. It speaks TLS, since Codex takes no other backend.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { generate } from 'selfsigned';
import { sendJson, signal } from './loopback.js';
import { responsesApi } from './scripted-model/responses-api.js';

export const ACCOUNT = 'account-of-the-owner';

/** `login` is the content of an auth.json. `state.beforeTurn` may hold a turn back before its token is checked. */
export async function startChatGpt({ tier = 'plus', region = 'NO_CONSTRAINT' } = {}) {
  const { cert, private: key } = await generate(undefined, {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const state = { renewals: 0, ended: false, issued: [], turns: [], beforeTurn: () => {} };
  let current;
  let accepted;

  function issue(seconds) {
    const account = { chatgpt_plan_type: tier, chatgpt_account_id: ACCOUNT, chatgpt_user_id: 'user' };
    const exp = Math.floor(Date.now() / 1000) + seconds;
    const token = () => jwt({ jti: crypto.randomUUID(), exp, 'https://api.openai.com/auth': account });
    current = { id_token: token(), access_token: token(), refresh_token: `refresh-${crypto.randomUUID()}` };
    accepted = seconds > 0 ? `Bearer ${current.access_token}` : null;
    state.issued.push(...Object.values(current));
    return current;
  }

  function renew(response, { refresh_token }) {
    state.ended ||= refresh_token !== current.refresh_token;
    if (state.ended) return sendJson(response, 401, { error: { code: 'refresh_token_reused' } });
    state.renewals++;
    sendJson(response, 200, issue(3600));
  }

  const server = createServer({ cert, key }, async (request, response) => {
    const { headers, url } = request;
    const body = await buffer(request);
    if (url === '/oauth/token') return renew(response, JSON.parse(body));
    if (headers.upgrade) return sendJson(response, 426, {});
    const isTurn = url === '/backend-api/codex/responses';
    if (isTurn) await state.beforeTurn();
    if (state.ended || headers.authorization !== accepted) return sendJson(response, 401, { error: 'token_expired' });
    if (isTurn) {
      const { type, chunks } = responsesApi.render({ text: 'hello' }, state.turns.push({ headers, body }));
      return response.writeHead(200, { 'content-type': type }).end(chunks.join(''));
    }
    const account = { id: ACCOUNT, workspace_backend_origin: origin, account_routing_override: region };
    const reply = {
      '/backend-api/wham/accounts/check': { accounts: [account] },
      '/backend-api/wham/settings/user': { commit_attribution_enabled: true },
      '/backend-api/wham/config/bundle': {},
    }[url];
    sendJson(response, reply ? 200 : 404, reply ?? {});
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `https://127.0.0.1:${server.address().port}`;

  const expire = () => {
    accepted = null;
  };
  return {
    origin,
    cert,
    state,
    expire,
    login: (seconds) => ({
      auth_mode: 'chatgpt',
      tokens: { ...issue(seconds), account_id: ACCOUNT },
      last_refresh: new Date().toISOString(),
    }),
    /** Holds turns back until `count` have arrived, and lets the access token expire under them. */
    expireUnder(count) {
      const [all, waiting] = [signal(), []];
      state.beforeTurn = () => {
        if (waiting.push(all) === count) all.fire(expire());
        return all.fired;
      };
    },
    close: () => server.close().closeAllConnections(),
  };
}

function jwt(claims) {
  return [{ alg: 'none' }, claims, 'unsigned']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
}

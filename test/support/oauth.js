// An OAuth client, and the owner's browser, both scripted. A redirect that leaves the server is read, never followed.
import { createHash, randomBytes } from 'node:crypto';
import { send } from './http.js';

export const ISSUER = 'https://bridge.test';
export const REDIRECT = 'https://client.test/callback';

let visitors = 0;

/** `ports` maps each of the server's origins to the loopback port behind it. */
export class Visitor {
  cookies = new Map();
  verifier = randomBytes(32).toString('base64url');
  /** What a tunnel would say of where it comes from. */
  source = `visitor-${++visitors}`;

  constructor(port, { issuer = ISSUER, ports = {}, pages = issuer } = {}) {
    Object.assign(this, { issuer, pages, ports: { [issuer]: port, ...ports } });
  }

  async send(target, { headers, ...options } = {}) {
    const url = new URL(target, this.issuer);
    const cookie = [...this.cookies].map(([name, value]) => `${name}=${value}`).join('; ');
    const response = await send(this.ports[url.origin], url.href, {
      headers: { cookie, 'x-forwarded-for': this.source, ...headers },
      ...options,
    });
    for (const line of response.headers['set-cookie'] ?? []) this.cookies.set(...line.split(';')[0].split(/=(.*)/, 2));
    return { ...response, url: url.href };
  }

  /** Follows the server's own redirects. `sentTo` is the first that leads elsewhere. */
  async open(target, options) {
    const response = await this.send(target, options);
    if (!response.headers.location) return response;
    const next = new URL(response.headers.location, response.url);
    if (next.origin in this.ports) return this.open(next.href);
    return { ...response, sentTo: next, params: Object.fromEntries(next.searchParams) };
  }

  async register(metadata = {}) {
    const response = await this.send('/oauth/register', {
      json: { client_name: 'Test client', redirect_uris: [REDIRECT], ...metadata },
    });
    this.id = response.body.client_id;
    return response;
  }

  authorize(params = {}) {
    return this.open(this.authorizationUrl(params));
  }

  /** A null in `params` leaves that one out. */
  authorizationUrl(params) {
    const all = {
      client_id: this.id,
      redirect_uri: REDIRECT,
      response_type: 'code',
      state: 'the state',
      resource: `${this.issuer}/mcp`,
      code_challenge: createHash('sha256').update(this.verifier).digest('base64url'),
      code_challenge_method: 'S256',
      ...params,
    };
    this.redirect = all.redirect_uri;
    return `${this.pages}/oauth/authorize?${new URLSearchParams(Object.entries(all).filter(([, value]) => value !== null))}`;
  }

  /** Submits the consent page, with every box left ticked unless `toolsets` says otherwise. */
  answer(page, password, { decision = 'allow', toolsets = offeredOn(page), headers = {} } = {}) {
    const form = [['password', password], ['decision', decision], ...toolsets.map((name) => ['toolset', name])];
    return this.open(page.url, { form, headers: { origin: this.pages, ...headers } });
  }

  exchange(code, form = {}) {
    const proof = { code, code_verifier: this.verifier, redirect_uri: this.redirect, resource: `${this.issuer}/mcp` };
    return this.send('/oauth/token', {
      form: { grant_type: 'authorization_code', client_id: this.id, ...proof, ...form },
    });
  }

  refresh(refresh_token, form = {}) {
    return this.send('/oauth/token', {
      form: { grant_type: 'refresh_token', client_id: this.id, refresh_token, ...form },
    });
  }

  async obtainCode(password, { params, toolsets } = {}) {
    if (!this.id) await this.register();
    const answered = await this.answer(await this.authorize(params), password, { toolsets });
    if (!answered.params?.code) throw new Error(`No code: ${answered.sentTo ?? answered.text}`);
    return answered.params.code;
  }

  /** The whole flow. Returns the token response. */
  async signIn(password, options = {}) {
    const { body, text } = await this.exchange(await this.obtainCode(password, options), options.form);
    if (!body.access_token) throw new Error(`No token: ${text}`);
    return body;
  }
}

export function offeredOn(page) {
  return [...page.text.matchAll(/name="toolset" value="(\w+)"/g)].map(([, name]) => name);
}

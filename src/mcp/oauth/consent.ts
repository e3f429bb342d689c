// The consent step of OAuth, where the owner allows or denies a client's request for access.
import { getCookie } from 'hono/cookie';
import type Provider from 'oidc-provider';
import type { InteractionResults } from 'oidc-provider';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { listClients } from '../../owner/auth/clients.js';
import { PasswordGate } from '../../owner/auth/password.js';
import { redirectHost } from '../../owner/auth/redirects.js';
import { scopeOf } from '../../owner/auth/scopes.js';
import type { OAuthSettings } from '../../owner/auth/settings.js';
import {
  answeredPage,
  type ConsentForm,
  consentPage,
  failurePage,
  type Problem,
  type Standing,
} from './consent-page.js';
import { copyExchange, forward, type NodeContext } from './forward.js';
import { endGrant, grantStanding, openGrant } from './grants.js';
import { PATHS } from './paths.js';
import { OWNER } from './provider.js';

/** In plain words, what each toolset lets a client do. */
export type Explanations = Record<ToolsetName, { grants: string }>;

type Request = ConsentForm & { uid: string; scope: string; result?: InteractionResults };

const EXPIRED: Problem = {
  status: 400,
  text: 'The request has expired, or began in another browser.',
  advice: 'If you allowed it earlier, the client may have access: `bridge auth clients` tells. If not, connect again.',
};
const DENIAL = { error: 'access_denied', error_description: 'The owner denied the request.' };
const NOTHING_CHOSEN: Problem = { status: 400, text: 'Choose at least one, or deny.' };
const WRONG: Problem = {
  status: 401,
  text: 'That is not the password. If it is lost, run `bridge auth reset-password`.',
};
const THROTTLED: Problem = { status: 429, text: 'Too many wrong passwords for this request.' };

export class Consent {
  private readonly passwords: PasswordGate;

  constructor(
    private readonly runtime: Runtime,
    private readonly settings: OAuthSettings,
    private readonly provider: Provider,
    private readonly explanations: Explanations,
  ) {
    this.passwords = new PasswordGate(runtime);
  }

  async ask(c: NodeContext): Promise<Response> {
    const request = await this.findRequest(c);
    if (!request) return failurePage(c, EXPIRED);
    if (request.result) return answeredPage(c, request, this.standingOf(request.result));
    // The preset client needs no consent: the owner configured it, and its code is useless without its secret.
    return request.client === this.settings.preset?.id ? this.allow(c, request) : consentPage(c, request);
  }

  async answer(c: NodeContext): Promise<Response> {
    const form = new URLSearchParams(await c.req.text());
    const asked = await this.findRequest(c);
    if (!asked) return failurePage(c, EXPIRED);
    const allows = form.get('decision') === 'allow';
    if (asked.result) return this.answerAgain(c, asked, asked.result, allows);
    if (!allows) return this.finish(c, DENIAL);
    const choices = asked.choices.map((choice) => ({
      ...choice,
      chosen: form.getAll('toolset').includes(choice.name),
    }));
    const request = { ...asked, choices };
    if (!choices.some(({ chosen }) => chosen)) return consentPage(c, request, NOTHING_CHOSEN);
    const verdict = await this.passwords.check(form.get('password') ?? '', request.uid);
    if (verdict === 'throttled') return failurePage(c, THROTTLED);
    return verdict === 'right' ? this.allow(c, request) : consentPage(c, request, WRONG);
  }

  /** The step that sends the browser back to the client, with a code or a denial. */
  async resume(c: NodeContext): Promise<Response> {
    const uid = c.req.param('uid') ?? '';
    const found = await this.provider.Interaction.find(uid);
    const settled = found?.result && ['used', 'ended'].includes(this.standingOf(found.result));
    // The provider resumes the request that the cookie names, so that must be the one which was checked here.
    if (found && !settled && getCookie(c, this.provider.cookieName('resume')) === uid) {
      return forward(c, this.provider, this.settings.consent_origin ?? this.settings.issuer);
    }
    return c.redirect(`${PATHS.consent}/${encodeURIComponent(uid)}`, 303);
  }

  /**
   * The reply to the first answer may never have arrived. Until the client has fetched a token, the browser is sent to
   * it again, with a new code for the same grant, and Deny still takes an Allow back.
   */
  private answerAgain(
    c: NodeContext,
    request: Request,
    earlier: InteractionResults,
    allows: boolean,
  ): Promise<Response> {
    const standing = this.standingOf(earlier);
    if (standing !== 'unused' && (standing !== 'denied' || allows)) return answeredPage(c, request, standing);
    if (!allows && earlier.consent?.grantId) endGrant(this.runtime, earlier.consent.grantId);
    // The provider clears this cookie when it resumes, and needs it to do so again.
    const { cookies } = this.provider.createContext(
      ...copyExchange(c, this.settings.consent_origin ?? this.settings.issuer),
    );
    const path = `${PATHS.authorization}/${request.uid}`;
    cookies.set(this.provider.cookieName('resume'), request.uid, { path, sameSite: 'lax' });
    return this.finish(c, allows ? earlier : DENIAL);
  }

  private standingOf({ consent }: InteractionResults): Standing {
    return consent?.grantId ? grantStanding(this.runtime, consent.grantId) : 'denied';
  }

  /** A signed cookie ties the request to the browser that began it. A form posted from elsewhere gets undefined. */
  private async findRequest(c: NodeContext): Promise<Request | undefined> {
    const found = await this.provider
      .interactionDetails(...copyExchange(c, this.settings.issuer))
      .catch(() => undefined);
    if (!found || found.uid !== c.req.param('uid')) return undefined;
    const { client_id, redirect_uri, scope } = found.params;
    const client = await this.provider.Client.find(String(client_id));
    const offered = this.settings.toolsets.filter((name) => String(scope).split(' ').includes(scopeOf(name)));
    return (
      client && {
        uid: found.uid,
        result: found.result,
        signedIn: listClients(this.runtime).some(({ id }) => id === client.clientId),
        scope: String(scope),
        client: client.clientId,
        name: client.clientName ?? client.clientId,
        redirect: String(redirect_uri),
        choices: offered.map((name) => ({ name, grants: this.explanations[name].grants, chosen: true })),
      }
    );
  }

  private async allow(c: NodeContext, { client, name, redirect, choices, scope }: Request): Promise<Response> {
    const toolsets = choices.filter(({ chosen }) => chosen).map((choice) => choice.name);
    const grant = new this.provider.Grant({ accountId: OWNER, clientId: client });
    grant.jti = openGrant(this.runtime, { client, name, redirectHost: redirectHost(redirect), toolsets });
    grant.addOIDCScope('openid');
    grant.addResourceScope(
      this.settings.resource,
      toolsets.length < choices.length ? toolsets.map(scopeOf).join(' ') : scope,
    );
    return this.finish(c, { login: { accountId: OWNER, remember: false }, consent: { grantId: await grant.save() } });
  }

  private async finish(c: NodeContext, result: InteractionResults): Promise<Response> {
    return c.redirect(await this.provider.interactionResult(...copyExchange(c, this.settings.issuer), result), 303);
  }
}

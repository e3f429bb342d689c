import { flag, integer, lazySection, list, matching, path, text } from './fields.js';
import { secureOrigin } from './http.js';

export const SECRET = /^[\x21-\x7e]{14,512}$/;
export const SECRET_RULE = '14 to 512 ASCII characters with no spaces';

const presetClient = lazySection(() => ({
  enabled: flag().default(false).describe('Whether one OAuth client may sign in with a secret, with no consent page.'),
  id: matching(/^[\x21-\x7e]{1,200}$/, '1 to 200 ASCII characters with no spaces')
    .optional()
    .describe('Its client id.'),
  secret: matching(SECRET, SECRET_RULE).optional().describe('Its secret. `secret_file` keeps it out of this file.'),
  secret_file: path().optional().describe('A file, private to you, that holds its secret.'),
  redirect_uris: list(text(512))
    .max(8, { error: 'must have at most 8 entries' })
    .default([])
    .describe('Where it may be sent after signing in.'),
  scope: text(200).default('hermes').describe('What it is granted: `hermes`, or names such as `hermes:ask`.'),
}));

export const authSection = lazySection(() => ({
  token: matching(SECRET, SECRET_RULE)
    .optional()
    .describe('A static bearer token. `BRIDGE_HTTP_TOKEN` or `token_file` keeps it out of this file.'),
  token_file: path().optional().describe('A file, private to you, that holds a static bearer token.'),
  token_scope: text(200)
    .default('hermes')
    .describe('What the static token is granted: `hermes`, or names such as `hermes:ask`.'),
  issuer: secureOrigin().optional().describe('The address at which OAuth clients reach this server.'),
  public_clients: flag()
    .default(false)
    .describe('Whether any OAuth client may ask for access, which you grant with the owner password.'),
  preset_client: presetClient.prefault({}),
  private_schemes: list(
    matching(/^(?!(https?|javascript|data|file|blob|vbscript)$)[a-z][a-z\d+.-]*$/, "an app's scheme"),
  )
    .default(['cursor'])
    .describe('URL schemes of desktop apps that may receive a sign-in.'),
  consent_origin: secureOrigin()
    .optional()
    .describe('A private address for the consent page. If set, the issuer no longer serves that page.'),
  consent_port: integer(1, 65_535).default(8766).describe('The loopback port behind `consent_origin`.'),
  access_token_seconds: integer(1, 3600).default(900).describe('Lifetime of an access token.'),
  refresh_token_days: integer(1, 90).default(30).describe('How long a client stays signed in without being used.'),
  refresh_grace_seconds: integer(0, 600)
    .default(120)
    .describe('How long a used refresh token still works, so that racing refreshes sign nobody out.'),
}));

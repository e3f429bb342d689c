import { flag, integer, lazySection } from './fields.js';
import { secureOrigin } from './http.js';

export const uiSection = lazySection(() => ({
  port: integer(1, 65_535).default(8770).describe('The port on 127.0.0.1 where `bridge ui` listens.'),
  origin: secureOrigin()
    .optional()
    .describe('The private HTTPS address of a proxy in front of it, such as Tailscale Serve.'),
  allow_approvals: flag().default(false).describe('Whether the page may approve. It may always deny.'),
  session_hours: integer(1, 720).default(24).describe('How long a browser stays signed in.'),
}));

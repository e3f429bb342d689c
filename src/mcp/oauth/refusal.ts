import { BridgeError } from '../../core/base/errors.js';

/** `oauthCode` is from OAuth's own vocabulary, which clients branch on. */
export class OAuthRefusal extends BridgeError {
  constructor(
    readonly oauthCode: 'invalid_client' | 'invalid_client_metadata' | 'invalid_redirect_uri',
    description: string,
  ) {
    super('invalid_argument', description, "Correct the client's description of itself, and connect again.");
  }
}

// The pairing string, which the owner copies from the server to the laptop. It holds the device's token.
import { X509Certificate } from 'node:crypto';
import * as z from 'zod';
import { BridgeError } from '../../../core/base/errors.js';
import { parseJson } from '../../../core/base/text/json.js';

/** A name in every certificate that `init` makes, so that it verifies through SSH or after a change of address. */
export const BROKER_NAME = 'broker.hermes-bridge.invalid';

const PREFIX = 'bridge1.';

const pairingSchema = z.object({
  url: z.string(),
  device: z.string(),
  token: z.string().regex(/^[\w-]{32,256}$/),
  /** The broker's own certificate, as base64 of its DER form. Null behind a proxy. */
  certificate: z.string().nullable(),
});

export type Pairing = z.output<typeof pairingSchema>;

export function formatPairing(pairing: Pairing): string {
  return PREFIX + Buffer.from(JSON.stringify(pairing)).toString('base64url');
}

/** Terminals and mail wrap long lines, so white space is ignored. */
export function parsePairing(text: string): Pairing {
  try {
    const [, encoded = ''] = text.replace(/\s/g, '').split(PREFIX);
    const pairing = pairingSchema.parse(parseJson(Buffer.from(encoded, 'base64url').toString()));
    pinnedCertificate(pairing);
    return pairing;
  } catch {
    const action = `Copy all of it from the server; it starts with "${PREFIX}".`;
    throw new BridgeError('invalid_argument', 'That is not a whole pairing string.', action);
  }
}

export function pinnedCertificate({ certificate }: Pairing): X509Certificate | undefined {
  return certificate === null ? undefined : new X509Certificate(Buffer.from(certificate, 'base64'));
}

// The broker's side of the wire contract. Every query is scoped to the device whose token came with the request.
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type * as z from 'zod';
import { toBridgeError } from '../../../core/base/errors.js';
import { parseJson } from '../../../core/base/text/json.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import {
  MAX_REQUEST_BYTES,
  MAX_UPLOAD_BYTES,
  type PeerPolicy,
  Refusal,
  receiptSchema,
  submissionSchema,
  uuid,
} from '../common/contract.js';
import { admitOperation } from '../ledger/admission.js';
import { readArtifact, uploadArtifact } from '../ledger/artifacts.js';
import { authenticate } from '../ledger/devices.js';
import type { Ledger } from '../ledger/ledger.js';
import { type OperationKey, readOperation, snapshotOf } from '../ledger/snapshots.js';
import { recordReceipt, requestCancel } from '../ledger/transitions.js';
import { streamEvents } from './event-stream.js';
import type { Peer } from './peer.js';

type Env = { Variables: { device: string; token: string } };

export function brokerApp(ledger: Ledger, peer: Peer, onError: (error: unknown) => void): Hono<Env> {
  const app = new Hono<Env>();
  app.get('/healthz', (c) => c.json({ status: 'ok' }));
  app.use(admitDevice(ledger));

  app.post('/v1/operations', limit(MAX_REQUEST_BYTES), async (c) => {
    const { operation, replayed } = await admitOperation(ledger, c.var.device, await readBody(c, submissionSchema));
    return c.json(await snapshotOf(ledger, operation), replayed ? 200 : 202);
  });
  app.get('/v1/operations/:id', async (c) =>
    c.json(await snapshotOf(ledger, await readOperation(ledger.db, keyOf(c)))),
  );
  app.post('/v1/operations/:id/cancel', async (c) =>
    c.json(await snapshotOf(ledger, await requestCancel(ledger, keyOf(c)))),
  );
  app.get('/v1/events', (c) => streamEvents(c, ledger, c.var, onError));
  app.post('/v1/receipts', limit(MAX_REQUEST_BYTES), async (c) => {
    await recordReceipt(ledger, c.var.device, await readBody(c, receiptSchema));
    return c.json({ ok: true });
  });
  app.post('/v1/artifacts', limit(MAX_UPLOAD_BYTES), async (c) =>
    c.json(await uploadArtifact(ledger, c.var.device, await readUpload(c)), 201),
  );
  app.get('/v1/artifacts/:id', async (c) => {
    const { device, id } = keyOf(c);
    const { bytes } = await readArtifact(ledger, ledger.db, device, id);
    return c.body(new Uint8Array(bytes), 200, {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename="${id}"`,
      'x-content-type-options': 'nosniff',
    });
  });
  app.get('/v1/peer-policy', async (c) => c.json({ ...peer.policy, peer: await reach(peer) }));

  app.notFound((c) => refuse(c, new Refusal('not_found', 'There is no such route.')));
  return app.onError((error, c) => {
    if (error instanceof Refusal) return refuse(c, error);
    onError(error);
    return refuse(c, new Refusal('ledger_unavailable', 'The broker cannot use its ledger just now.'));
  });
}

/** No Host or Origin check is needed: nothing is served without a token, and no browser sends one by itself. */
function admitDevice(ledger: Ledger): MiddlewareHandler<Env> {
  return async (c, next) => {
    // Behind a proxy the broker listens on loopback only, so this header comes from that proxy.
    if (ledger.settings.tls === 'proxy' && c.req.header('x-forwarded-proto') !== 'https') {
      throw new Refusal('https_required', 'The request did not come over HTTPS.');
    }
    const token = c.req.header('authorization')?.match(/^Bearer +(\S+)$/i)?.[1] ?? '';
    c.set('token', token);
    c.set('device', await authenticate(ledger, token));
    c.header('cache-control', 'no-store');
    await next();
  };
}

function limit(maxSize: number): MiddlewareHandler {
  const onError = (c: Context): Response =>
    refuse(c, new Refusal('request_too_large', `This request may have at most ${maxSize} bytes.`));
  return bodyLimit({ maxSize, onError });
}

function refuse(c: Context, refusal: Refusal): Response {
  return c.json({ error: refusal.fault }, refusal.status);
}

async function readBody<Schema extends z.ZodType>(c: Context, schema: Schema): Promise<z.output<Schema>> {
  const parsed = schema.safeParse(parseJson(await c.req.text()));
  if (parsed.success) return parsed.data;
  const fields = new Set(parsed.error.issues.map(({ path }) => String(path[0] ?? 'the JSON body')));
  throw new Refusal('invalid_request', `Missing or malformed: ${[...fields].join(', ')}.`);
}

async function readUpload(c: Context): Promise<{ bytes: Buffer; contentType: string }> {
  const bytes = Buffer.from(await c.req.arrayBuffer());
  const contentType = c.req.header('content-type') ?? '';
  const digest = c.req.header('x-content-sha256')?.toLowerCase();
  if (bytes.length === 0 || !digest || !/^[ -~]{3,255}$/.test(contentType)) {
    throw new Refusal('invalid_request', 'An upload needs a body, Content-Type and X-Content-SHA256.');
  }
  if (digest !== sha256(bytes)) throw new Refusal('digest_mismatch', 'The bytes do not match X-Content-SHA256.');
  return { bytes, contentType };
}

function keyOf(c: Context<Env>): OperationKey {
  const id = uuid.safeParse(c.req.param('id')).data;
  if (!id) throw new Refusal('invalid_request', 'The id is not a UUID.');
  return { device: c.var.device, id };
}

async function reach(peer: Peer): Promise<PeerPolicy['peer']> {
  try {
    return { reachable: true, detail: await peer.check() };
  } catch (error) {
    return { reachable: false, detail: toBridgeError(error).message };
  }
}

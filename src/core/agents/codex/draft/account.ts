// A refresh token works once. So the bridge never uses one: the owner's own Codex renews the login, outside any job.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { BridgeError } from '../../../base/errors.js';
import { dig, digString, parseJson } from '../../../base/text/json.js';
import { plainCause } from '../../../jobs/cause.js';
import { startRun } from '../../../os/run.js';
import { readOwnerSettings } from '../owner-settings.js';
import type { CodexPlan } from './plan.js';

/** An organisation can tie its requests to a backend and a region. */
export type Routing = { origin?: string; region?: string };

const TIMEOUT_MS = 60_000;

/** Has the owner's Codex look up the account, and with `renew` first rotate the tokens in its auth.json. */
export async function readAccount({ program, codexHome }: CodexPlan, renew: boolean): Promise<Routing> {
  const { CODEX_REFRESH_TOKEN_URL_OVERRIDE: issuer } = process.env;
  const env = { ...readOwnerSettings(codexHome).env, ...(issuer && { CODEX_REFRESH_TOKEN_URL_OVERRIDE: issuer }) };
  const args = ['app-server', '-c', 'features.plugins=false', '-c', 'features.apps=false'];
  const [launch, deadline] = [{ file: program, args, env, cwd: codexHome }, AbortSignal.timeout(TIMEOUT_MS)];
  // It may outlive this process, since a signal between the renewal and its saving would log the owner out.
  const { child: codex, ended } = await startRun(launch, ['pipe', 'pipe', 'ignore'], deadline, 'nothing');
  const closed = once(codex, 'close').catch(() => {});
  const messages = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'hermes-bridge', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'account/read', params: { refreshToken: renew } },
  ];
  codex.stdin?.on('error', () => {}).write(messages.map((message) => `${JSON.stringify(message)}\n`).join(''));
  let reply: unknown;
  createInterface(codex.stdout as Readable).on('line', (line) => {
    if (dig(parseJson(line), 'id') !== 2) return;
    reply = parseJson(line);
    codex.stdin?.end();
  });
  if ((await ended) === 'timed_out') codex.kill();
  await closed;
  return toRouting(reply);
}

function toRouting(reply: unknown): Routing {
  if (!dig(reply, 'result', 'account')) {
    const said = plainCause(digString(reply, 'error', 'message') ?? 'it named no account');
    const message = `The owner's Codex could not confirm its ChatGPT login (${said}).`;
    throw new BridgeError('agent_error', message, 'Check the network, or run `codex login`.');
  }
  const routing = dig(reply, 'result', 'workspaceRouting');
  const region = digString(routing, 'accountRoutingOverride');
  return { origin: digString(routing, 'backendOrigin'), region: region === 'NO_CONSTRAINT' ? undefined : region };
}

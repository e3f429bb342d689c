// A Codex thread's queue of messages, reached through a `codex app-server` of our own.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { configuredPath } from '../../../core/base/config/load.js';
import { BridgeError } from '../../../core/base/errors.js';
import { dig, digString, isObject, parseJson } from '../../../core/base/text/json.js';
import { basicEnvironment } from '../../../core/os/environment.js';
import { withNewFolder } from '../../../core/os/files/scratch.js';
import { findProgram } from '../../../core/os/find.js';
import { runProgram } from '../../../core/os/run.js';
import { type Launch, startProgram } from '../../../core/os/start.js';

/** Undefined if no reply came, in which case the request may or may not have taken effect. */
export type Reply = { result: unknown } | { error: string } | undefined;

export type AppServer = { request(method: string, params: object): Promise<Reply> };

const REPLY_TIMEOUT_MS = 20_000;
const SENT_FIELDS = ['threadId', 'clientUserMessageId', 'input'];

/** Throws unless this Codex, whatever its version, describes `thread/queue/add` the way that we call it. */
export async function verifyQueueSchema(bridge: Bridge): Promise<void> {
  const { file, args, env } = appServerLaunch(bridge);
  const fits = await withNewFolder(join(tmpdir(), 'bridge-codex-schema-'), async (folder) => {
    const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8').catch(() => '');
    const generate = [...args, 'generate-json-schema', '--experimental', '--out', folder];
    await runProgram(file, generate, { env, timeoutMs: REPLY_TIMEOUT_MS });
    const params = parseJson(await read('v2/ThreadQueueAddParams.json'));
    const response = parseJson(await read('v2/ThreadQueueAddResponse.json'));
    const required = dig(params, 'required');
    return (
      (await read('ClientRequest.json')).includes('"thread/queue/add"') &&
      SENT_FIELDS.every((name) => dig(params, 'properties', name)) &&
      Array.isArray(required) &&
      required.every((name) => SENT_FIELDS.includes(name)) &&
      dig(response, 'properties', 'queuedSubmission')
    );
  });
  if (fits) return;
  const message = "This Codex's app server has no `thread/queue/add` of the shape that the bridge uses.";
  throw new BridgeError('not_configured', message, 'Late results can still be read with gateway_get.');
}

export async function withAppServer<Value>(
  bridge: Bridge,
  work: (server: AppServer) => Promise<Value>,
): Promise<Value> {
  const child = startProgram(appServerLaunch(bridge), { stdio: ['pipe', 'pipe', 'ignore'] });
  const noReply = (): Reply => undefined;
  const ended = once(child, 'close').then(noReply, noReply);
  const waiting = new Map<unknown, (reply: Reply) => void>();
  child.stdin?.on('error', () => {});
  if (child.stdout) {
    createInterface(child.stdout).on('line', (line) => {
      const message = parseJson(line);
      if (!isObject(message) || 'method' in message) return;
      const error = message.error && (digString(message, 'error', 'message') ?? 'no reason');
      waiting.get(message.id)?.(typeof error === 'string' ? { error } : { result: message.result });
    });
  }
  const write = (message: object): unknown => child.stdin?.write(`${JSON.stringify(message)}\n`);
  const request = (method: string, params: object): Promise<Reply> => {
    const id = waiting.size + 1;
    const answered = new Promise<Reply>((resolve) => waiting.set(id, resolve));
    write({ id, method, params });
    return Promise.race([answered, ended, sleep(REPLY_TIMEOUT_MS, undefined, { ref: false })]);
  };
  try {
    const clientInfo = { name: 'hermes_bridge', version: '1' };
    const greeting = await request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    if (!greeting || 'error' in greeting) {
      throw new BridgeError('unavailable', '`codex app-server` did not start.', 'Run it by hand to see why.');
    }
    write({ method: 'initialized' });
    return await work({ request });
  } finally {
    child.stdin?.end();
    child.kill('SIGTERM');
  }
}

function appServerLaunch({ home, config }: Bridge): Launch {
  const file = findProgram(home, config.codex.binary);
  if (!file) throw new BridgeError('not_configured', 'Codex was not found.', 'Set codex.binary to its path.');
  const { codex_home } = config.gateway.client;
  const codexHome = codex_home && { CODEX_HOME: configuredPath(home, codex_home) };
  return { file, args: ['app-server'], env: { ...basicEnvironment(['CODEX_HOME']), ...codexHome }, cwd: '/' };
}

// The protocol needs a client that stays connected for the whole turn, and a supervisor may be lost and replaced. So
// the client runs beside the agent, and to a supervisor the two are one program that reads a prompt and prints events.
// It has no more rights than the job, and nothing here is a guard.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import {
  type ClientContext,
  client,
  methods,
  ndJsonStream,
  type PermissionOption,
  RequestError,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import { startInside } from '../../../os/sandbox/inner-program.js';
import type { ClientEvent, Orders } from './events.js';
import { Narrator } from './narrator.js';
import { explain, openSession } from './session.js';

/** For the agent to save its conversation and exit. Some never do, and the supervisor ends what is left. */
const EXIT_WAIT_MS = 2000;

const AFTER_A_STOP = 'Your last task was stopped before its end. Go on with it only if the following asks you to.\n\n';

/** With an empty prompt it opens a session and ends, which shows that the agent starts. */
export async function runClient(ordersFile: string): Promise<void> {
  const orders: Orders = JSON.parse(readFileSync(ordersFile, 'utf8'));
  const prompt = await text(process.stdin);
  const program = startInside(orders.file, orders.args);
  const gone = new Promise<string>((resolve) => {
    program.on('error', ({ code }: NodeJS.ErrnoException) => resolve(`It could not be started (${code}).`));
    program.on('exit', (code, signal) => resolve(`It ended early, with ${signal ?? `code ${code}`}.`));
  });
  const narrator = new Narrator((step) => emit({ type: 'step', ...step }));
  // What comes before the prompt is the replay of earlier turns.
  let prompted = false;

  async function converse(agent: ClientContext): Promise<ClientEvent> {
    const { sessionId, lost, version } = await openSession(agent, orders);
    emit({ type: 'session', id: sessionId, lost, version });
    if (prompt === '') return { type: 'end', stop: 'end_turn', answered: false };
    // Some agents send an unanswered prompt to the model again, as a part of the next one.
    const unanswered = join(dirname(ordersFile), 'unanswered');
    const opening = existsSync(unanswered) && sessionId === orders.session ? AFTER_A_STOP : '';
    writeFileSync(unanswered, '');
    await setImmediate();
    prompted = true;
    const { stopReason } = await agent.request(methods.agent.session.prompt, {
      sessionId,
      prompt: [{ type: 'text', text: opening + prompt }],
    });
    // The handlers of the last updates may not have run yet.
    await setImmediate();
    rmSync(unanswered, { force: true });
    return { type: 'end', stop: stopReason, answered: narrator.answered };
  }

  const talk = client({ name: 'bridge' })
    .onNotification(methods.client.session.update, ({ params }) => {
      if (prompted) narrator.take(params.update);
    })
    .onRequest(methods.client.session.requestPermission, ({ params }) => {
      narrator.takeAllowed(params.toolCall);
      return allowOnce(params.options);
    })
    .connectWith(ndJsonStream(Writable.toWeb(program.stdin), Readable.toWeb(program.stdout)), converse)
    .catch(async (fault: unknown) => {
      // A closed connection says less than the way in which the agent ended.
      const ended = fault instanceof RequestError ? undefined : await Promise.race([gone, sleep(EXIT_WAIT_MS)]);
      return failure(ended ?? explain(fault), ended !== undefined);
    });
  // A process that the agent left behind may keep the connection open.
  const last = await Promise.race([talk, gone.then((how) => sleep(EXIT_WAIT_MS, failure(how, true)))]);
  prompted = false;
  narrator.finish();
  emit(last);
  program.stdin.end();
  await Promise.race([gone, sleep(EXIT_WAIT_MS)]);
  process.exit(last.type === 'end' ? 0 : 1);
}

/** The sandbox is the boundary. "Always" would be saved in the copy, and a second "once" may change the mode. */
function allowOnce(options: PermissionOption[]): RequestPermissionResponse {
  const first = (kind: string): string | undefined => options.find((option) => option.kind === kind)?.optionId;
  const optionId = first('allow_once') ?? first('reject_once');
  if (first('allow_once') === undefined)
    emit({ type: 'step', kind: 'note', text: 'Refused, since it could not be allowed just once.' });
  return { outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } };
}

function failure(message: string, exited: boolean): ClientEvent {
  return { type: 'failure', message, exited };
}

function emit(event: ClientEvent): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

// A client that retries whatever fails, with the same request id, and the owner who answers its requests.
import { setTimeout as delay } from 'node:timers/promises';
import { confirmOnTerminal } from '../support/bridge.js';
import { jobsCommand } from './command.js';
import { PATIENCE_MS, persist } from './patience.js';
import { isUnderWay } from './tasks.js';

const UNKNOWN_RETRIES = 3;
/** The refusals that a fault explains. */
const PASSING = ['disconnected', 'storage_error', 'busy'];

export async function runClient(world, job) {
  world.events.emit('job', job);
  await Promise.all(job.repeats ? [submit(world, job), submit(world, job)] : [submit(world, job)]);
  if (job.repeats) await submit(world, job);
  for (const id of job.ids) await follow(world, job, id);
}

/** The result, or `{ refused }` with the error's code. A server that dies gives the code `disconnected`. */
async function callAny(servers, random, name, args) {
  try {
    const { isError, structuredContent } = await (await random.pick(servers).current()).reply(name, args);
    return isError ? { refused: structuredContent.error.code, ...structuredContent } : structuredContent;
  } catch (error) {
    return { refused: 'disconnected', error: { message: error.message } };
  }
}

/** For a tool that only reads. It asks again until the reply is not a fault's doing. */
export function read({ servers }, random, name, args) {
  return persist(
    () => callAny(servers, random, name, args),
    ({ refused }) => !PASSING.includes(refused),
  );
}

async function submit(world, job) {
  const giveUpAt = performance.now() + PATIENCE_MS;
  for (let unknown = 0; unknown < UNKNOWN_RETRIES && performance.now() < giveUpAt; await delay(300)) {
    const reply = await callAny(job.submitTo, job.random, job.tools.submit, job.args);
    if (!reply.refused) return void job.ids.add(reply[job.tools.id]);
    job.lastRefusal = reply;
    if (reply.refused === 'outcome_unknown') unknown++;
    if (reply.refused === 'busy' && job.kind === 'opencode') await resolveUnknown(world);
  }
}

async function follow(world, job, id) {
  const { tools, random } = job;
  // A wait on a job that needs approval would last until the owner answers, and this client is also the owner.
  let wait_seconds = job.kind === 'write' ? 0 : 5;
  for (const giveUpAt = performance.now() + PATIENCE_MS; performance.now() < giveUpAt; ) {
    if (job.cancels && tools.cancel) await callAny(world.servers, random, tools.cancel, { [tools.id]: id });
    const result = await callAny(world.servers, random, tools.result, { [tools.id]: id, wait_seconds });
    if (!result.refused && !isUnderWay(result)) return;
    if (result.status === 'pending_local_approval') await decide(world, job, id);
    else if (result.refused) await delay(300);
    else wait_seconds = 5;
  }
}

/** A fault can make the command fail. The job then still waits, and the owner is asked again. */
async function decide({ home, env, ledger }, { tag, approved }, id) {
  if (approved) ledger.note('approved', tag);
  const [verb, word] = approved ? ['codex-approve', 'APPROVE'] : ['codex-deny', 'DENY'];
  await confirmOnTerminal(home, [verb, id], word, env).catch(() => {});
}

/** An unknown outcome holds OpenCode's one slot until the owner settles it. */
async function resolveUnknown(world) {
  const unknown = world.db.prepare("SELECT id FROM jobs WHERE agent = 'opencode' AND state = 'unknown'");
  for (const id of unknown.pluck().all()) await jobsCommand(world, ['resolve', id]);
}

// A client that retries whatever fails, with the same request id, and the owner who answers its requests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { confirmOnTerminal, LAUNCHER } from '../support/bridge.js';
import { isUnderWay } from './tasks.js';

const PATIENCE_MS = 240_000;
const UNKNOWN_RETRIES = 3;

export async function runClient(world, task) {
  const giveUpAt = Date.now() + PATIENCE_MS;
  const submits = task.repeats
    ? [submit(world, task, giveUpAt), submit(world, task, giveUpAt)]
    : [submit(world, task, giveUpAt)];
  await Promise.all(submits);
  if (task.repeats) await submit(world, task, giveUpAt);
  for (const id of task.ids) await follow(world, task, id, giveUpAt);
}

/** The result, or `{ refused }` with the error's code. A server that dies gives the code `disconnected`. */
export async function callAny({ servers }, random, name, args) {
  try {
    const { isError, structuredContent } = await (await random.pick(servers).current()).reply(name, args);
    return isError ? { refused: structuredContent.error.code, ...structuredContent } : structuredContent;
  } catch {
    return { refused: 'disconnected' };
  }
}

async function submit(world, task, giveUpAt) {
  for (let unknown = 0; unknown < UNKNOWN_RETRIES && Date.now() < giveUpAt; await delay(300)) {
    const reply = await callAny(world, task.random, task.tools.submit, task.args);
    if (!reply.refused) return void task.ids.add(reply[task.tools.id]);
    task.lastRefusal = reply;
    if (reply.refused === 'outcome_unknown') unknown++;
    if (reply.refused === 'busy' && task.kind === 'opencode') await resolveUnknown(world);
  }
}

async function follow(world, task, id, giveUpAt) {
  const { tools, random } = task;
  // A wait on a job that needs approval would last until the owner answers, and this client is also the owner.
  let wait_seconds = task.kind === 'write' ? 0 : 5;
  while (Date.now() < giveUpAt) {
    if (task.cancels) await callAny(world, random, tools.cancel, { [tools.id]: id });
    const result = await callAny(world, random, tools.result, { [tools.id]: id, wait_seconds });
    if (!result.refused && !isUnderWay(result)) return;
    if (result.status === 'pending_local_approval') await decide(world, task, id);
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
async function resolveUnknown({ db, home, env }) {
  for (const { id } of db.prepare("SELECT id FROM jobs WHERE agent = 'opencode' AND state = 'unknown'").all()) {
    await once(
      spawn(process.execPath, [LAUNCHER, 'jobs', 'resolve', id, '--home', home], { env, stdio: 'ignore' }),
      'exit',
    );
  }
}

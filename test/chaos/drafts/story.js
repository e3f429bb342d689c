// A draft from its first job until it is closed, with an owner who edits the same files meanwhile.
import { setTimeout as delay } from 'node:timers/promises';
import { read, runClient } from '../client.js';
import { jobsCommand } from '../command.js';
import { persist } from '../patience.js';
import { Owner } from './owner.js';
import { readReview } from './review.js';

export async function runDraft(world, draft) {
  const { turns, random, appliesEarly, ending } = draft;
  const owner = new Owner(world, draft);
  let review;
  for (const job of turns) {
    if (job.turn > 0) {
      // While its note is not applied, the draft stays open for the follow-up.
      if (appliesEarly && review?.paths.includes(`notes/${turns[0].tag}.txt`)) await owner.applyPart(review);
      job.args.follow_up = owner.id;
      world.report.count('owner', 'followUps');
    }
    await Promise.all([runClient(world, job), delay(random.between(0, 1500)).then(() => owner.edit(job))]);
    if (job.ids.size === 0) continue;
    owner.id = lastAttempt(world, job);
    review = await readReview(world, draft, job, await settle(world, job, owner.id));
    await owner.edit(job);
  }
  if (review) for (const step of ending) await owner[step](review);
  if (owner.id) await owner.discard();
}

/** A repeat of a request that failed before its agent ran starts a new job. Only the last of those can have run. */
function lastAttempt({ db }, { ids }) {
  const newest = db.prepare('SELECT id FROM jobs WHERE id IN (SELECT value FROM json_each(?)) ORDER BY rowid DESC');
  return newest.pluck().get(JSON.stringify([...ids]));
}

/** An unknown outcome blocks its draft until the owner resolves it. Returns the job as `job_get` then has it. */
function settle(world, job, id) {
  const look = async () => {
    const result = await read(world, job.random, 'job_get', { job_id: id });
    if (result.state !== 'unknown') return result;
    job.wasUnknown = true;
    await jobsCommand(world, ['resolve', id]);
    return result;
  };
  return persist(look, ({ state }) => state !== 'unknown');
}

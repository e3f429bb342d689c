// Clients send jobs to four servers on one home while faults strike. Then all calms down, and the judge looks.
import { runClient } from './client.js';
import { runDraft } from './drafts/story.js';
import { startFaults } from './faults.js';
import { judge } from './judge.js';
import { awaitCalm } from './leftovers.js';
import { sabotageWorld } from './sabotage.js';
import { jobsOf, planTasks } from './tasks.js';
import { startWorld } from './world.js';

const CLIENTS = 8;
const PROGRESS_EVERY_MS = 15_000;
/** A sabotaged campaign has no faults to recover from, and what it leaves over never goes away. */
const SABOTAGED_SETTLE_MS = 1000;

/** `only` keeps some kinds of job. `sabotage` names guards to break in place of faults, to show that the judge can fail. */
export async function runCampaign({ seed, jobs, only, sabotage }) {
  const began = Date.now();
  const seconds = () => Math.round((Date.now() - began) / 1000);
  const world = await startWorld(jobs);
  const { report } = world;
  let done = 0;
  const progress = setInterval(() => {
    console.error(`${seconds()} s: ${done} of ${jobs} jobs, ${report.violations.length} violations`);
  }, PROGRESS_EVERY_MS);
  try {
    const tasks = planTasks(seed, jobs, world, only);
    const trouble = sabotage ? sabotageWorld(sabotage, world) : startFaults(seed, world);
    const waiting = tasks.values();
    const client = async () => {
      for (const task of waiting) {
        await (task.turns ? runDraft : runClient)(world, task);
        world.ledger.readOn();
        done += jobsOf(task).length;
      }
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    await trouble.stop();
    await awaitCalm(world, sabotage && SABOTAGED_SETTLE_MS);
    await judge(world, tasks.flatMap(jobsOf));
    return { seed, jobs: done, seconds: seconds(), home_mib: world.disk.usedMib(), ...report.summary() };
  } finally {
    clearInterval(progress);
    await world.stop();
  }
}

import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { randomFor } from './random.js';

/** Each fault with its weight. One that finds nothing to strike returns false, and is not counted. */
const FAULTS = {
  killServer: [8, async (world, random) => (await random.pick(world.servers).current()).kill()],
  pauseServer: [4, async (world, random) => pause((await random.pick(world.servers).current()).pid, random)],
  killSupervisor: [25, (world, random) => signal(victim(world, random, 'supervisor'), 'SIGKILL')],
  pauseSupervisor: [6, (world, random) => pause(victim(world, random, 'supervisor'), random)],
  killAgent: [10, (world, random) => signal(victim(world, random, 'child'), 'SIGKILL')],
  pauseAgent: [6, (world, random) => pause(victim(world, random, 'child'), random)],
  restartFakeHermes: [4, (world, random) => random.pick(world.fakes).restart()],
  restartRealHermes: [1, (world) => world.realHermes.restart()],
  pauseRealHermes: [2, (world, random) => pause(world.realHermes.pid(), random)],
  dropSubmitReply: [6, dropReply('POST /v1/runs')],
  dropStatusReply: [4, dropReply('GET /v1/runs/:id')],
  dropEventStream: [3, (world, random) => random.pick(world.fakes).runs.at(-1)?.dropStream() ?? false],
  fillDisk: [3, fillDisk],
};

/** Strikes a few times a second until `stop`, which gives the count of each fault. */
export function startFaults(seed, world) {
  const random = randomFor(seed, 'faults');
  const weights = Object.fromEntries(Object.entries(FAULTS).map(([name, [weight]]) => [name, weight]));
  const counts = {};
  const underWay = new Map();
  let stopped = false;

  // A strike has choices of its own, since how many it makes depends on timing.
  async function strike(name, turn) {
    const count = () => {
      counts[name] = (counts[name] ?? 0) + 1;
    };
    if ((await FAULTS[name][1](world, randomFor(seed, 'strike', turn), count)) !== false) count();
  }

  const striking = (async () => {
    for (let turn = 0; !stopped; turn++) {
      const name = random.weighted(weights);
      if (!underWay.has(name)) {
        const struck = strike(name, turn).finally(() => underWay.delete(name));
        underWay.set(name, struck);
      }
      await delay(random.between(50, 350));
    }
  })();

  return {
    async stop() {
      stopped = true;
      await striking;
      await Promise.all(underWay.values());
      return counts;
    },
  };
}

/** It is counted later, if a request comes to meet it. */
function dropReply(route) {
  return (world, random, count) => {
    random.pick(world.fakes).dropNextReply(route, count);
    return false;
  };
}

/** The pid of a live job's `supervisor` or `child`, if it is still that very process. */
function victim({ db }, random, column) {
  const sql = `SELECT ${column} FROM jobs WHERE state IN ('queued', 'running') AND ${column} NOT NULL`;
  const [pid, startTicks] = random.pick(db.prepare(sql).pluck().all())?.split(':') ?? [];
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')[19] === startTicks
      ? Number(pid)
      : undefined;
  } catch {
    return undefined;
  }
}

function signal(pid, name) {
  try {
    return pid !== undefined && process.kill(pid, name);
  } catch {
    return false;
  }
}

async function pause(pid, random) {
  if (!signal(pid, 'SIGSTOP')) return false;
  await delay(random.between(100, 1500));
  signal(pid, 'SIGCONT');
  return true;
}

async function fillDisk({ disk }, random) {
  const filler = join(disk, 'filler');
  try {
    for (;;) appendFileSync(filler, Buffer.alloc(4 * 1024 * 1024));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
  await delay(random.between(300, 2000));
  rmSync(filler);
}

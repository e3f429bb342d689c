import { watch } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { lineOf, livePid, signal } from './processes.js';
import { randomFor } from './random.js';

/** Each fault with its weight. One that finds nothing to strike returns false, and is not counted. */
const FAULTS = {
  killServer: [8, async (world, random) => signal(await server(world, random), 'SIGKILL')],
  pauseServer: [4, async (world, random) => pause(await server(world, random), random)],
  killSupervisor: [25, (world, random) => signal(victim(world, random, 'supervisor', mayLoseSupervisor), 'SIGKILL')],
  pauseSupervisor: [6, (world, random) => pause(victim(world, random, 'supervisor'), random)],
  killAgent: [10, (world, random) => signal(victim(world, random, 'child', isInPlace), 'SIGKILL')],
  pauseAgent: [6, (world, random) => pause(victim(world, random, 'child'), random)],
  killSandbox: [6, killSandbox],
  restartFakeHermes: [4, (world, random) => random.pick(world.fakes).restart()],
  // On a busy machine it may not come up in time. The next restart tries again.
  restartRealHermes: [1, (world) => world.realHermes.restart().catch(() => {})],
  pauseRealHermes: [2, (world, random) => pause(world.realHermes.pid(), random)],
  dropSubmitReply: [6, dropReply('POST /v1/runs')],
  dropStatusReply: [4, dropReply('GET /v1/runs/:id')],
  dropEventStream: [3, (world, random) => random.pick(world.fakes).runs.at(-1)?.dropStream() ?? false],
  fillDisk: [3, fillDisk],
};

/** A sheltered job loses no more supervisors than this. Further ones are replaced only after a pause. */
const SHELTERED_SUPERVISORS = 3;

/** On a quiet machine with two cores, a job is sent about this often. */
const QUIET_MS_PER_JOB = 300;

/** Strikes a few times a second until `stop`. Relays and the owner's commands are struck at moments of their own. */
export function startFaults(seed, given) {
  const world = { ...given, sheltered: new Map() };
  const random = randomFor(seed, 'faults');
  const weights = Object.fromEntries(Object.entries(FAULTS).map(([name, [weight]]) => [name, weight]));
  const underWay = new Map();
  const began = performance.now();
  let stopped = false;
  let sent = 0;
  // Where jobs go slower, so do faults. At their full rate, a busy machine would never get a server started.
  const slowness = () => Math.max(1, (performance.now() - began) / Math.max(sent, 1) / QUIET_MS_PER_JOB);

  world.events.on('command', (command) => killCommand(world, command));
  world.events.on('job', (job) => {
    sent++;
    if (job.sheltered) world.sheltered.set(job.tag, job);
    if (job.holds) killRelay(world, job);
  });

  // A strike has choices of its own, since how many it makes depends on timing.
  async function strike(name, turn) {
    const count = () => world.report.count('faults', name);
    if ((await FAULTS[name][1](world, randomFor(seed, 'strike', turn), count)) !== false) count();
  }

  const striking = (async () => {
    for (let turn = 0; !stopped; turn++) {
      const name = random.weighted(weights);
      if (!underWay.has(name)) {
        const struck = strike(name, turn).finally(() => underWay.delete(name));
        underWay.set(name, struck);
      }
      await delay(random.between(50, 350) * slowness());
    }
  })();

  return {
    async stop() {
      stopped = true;
      await striking;
      await Promise.all(underWay.values());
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

async function server({ servers }, random) {
  const starting = random.pick(servers).current();
  return (await starting.catch(() => {}))?.pid;
}

function liveJobs({ db, sheltered }) {
  const sql =
    "SELECT request_id, agent, supervisor, supervisions, child FROM jobs WHERE state IN ('queued', 'running')";
  const rows = db.prepare(sql).all();
  return rows.map((row) => ({ ...row, sheltered: sheltered.get(row.request_id) }));
}

/** The pid of a live job's `supervisor` or `child`. */
function victim(world, random, column, mayStrike = () => true) {
  return livePid(random.pick(liveJobs(world).filter((job) => job[column] && mayStrike(job)))?.[column]);
}

function isInPlace({ agent }) {
  return agent !== 'draft';
}

function mayLoseSupervisor({ sheltered, supervisions }) {
  return !sheltered || supervisions < SHELTERED_SUPERVISORS;
}

/** Strikes one of bubblewrap outside, bubblewrap inside, the forwarder and the program that the forwarder started. */
function killSandbox(world, random) {
  const outermost = victim(world, random, 'child', (job) => !isInPlace(job) && !job.sheltered);
  return signal(random.pick(lineOf(outermost).slice(0, 4)), 'SIGKILL');
}

/** A relay lives in its job's supervisor. This kills that while the model holds a request that came through it. */
async function killRelay(world, { tag }) {
  await world.model.reached(tag);
  const supervisor = livePid(liveJobs(world).find(({ request_id }) => request_id === tag)?.supervisor);
  if (signal(supervisor, 'SIGKILL')) world.report.count('faults', 'killRelay');
  world.model.release(tag);
}

/** Kills an apply, undo or discard as soon as it writes in the owner's folder, or else after a while. */
function killCommand({ report }, { verb, child, folder, random, doomed }) {
  if (!doomed) return;
  const kill = () => child.kill('SIGKILL');
  const watcher = verb !== 'discard' && random.chance(0.75) ? watch(folder.path, kill) : undefined;
  if (!watcher) setTimeout(kill, random.between(100, 1500));
  child.once('exit', (_code, killedBy) => {
    watcher?.close();
    if (killedBy === 'SIGKILL') report.count('faults', `kill${verb[0].toUpperCase()}${verb.slice(1)}`);
  });
}

async function pause(pid, random) {
  if (!signal(pid, 'SIGSTOP')) return false;
  await delay(random.between(100, 1500));
  signal(pid, 'SIGCONT');
  return true;
}

/** A real agent keeps its own files on that disk, and seldom outlives a full one. */
async function fillDisk(world, random) {
  if (liveJobs(world).some(({ sheltered }) => sheltered?.real) || !world.disk.fill()) return false;
  await delay(random.between(300, 2000));
  world.disk.free();
}

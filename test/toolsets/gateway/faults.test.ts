// 200 operations through the tools, while the daemon, its tunnel and the broker are killed at seeded moments.
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { askDaemon, gatewayCommand, tunnelPid } from '../../support/gateway.js';
import { describeUnless } from '../../support/needs.js';
import { isRunning } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { sshdMissing, startSshd } from '../../support/sshd.js';
import { fakeHermes, joinedLaptop, killDaemon, onEachLedger, runningBroker, runningServer, task } from './support.js';

const OPERATIONS = 200;
const KILLS = 6;
const SEED = Number(process.env.FAULT_SEED ?? 9);
const VICTIMS = ['daemon', 'tunnel', 'broker'];

const random = (max: number, count: number, salt: number) =>
  fc.sample(fc.noBias(fc.nat(max)), { seed: SEED + salt, numRuns: count });

describeUnless(sshdMissing, 'a fault run', () => {
  onEachLedger('of 200 operations', (store) => {
    it('loses none, sends none twice, and ends each as final or unknown', async () => {
      // This version has no idempotency keys, so it would run a second send again.
      const hermes = await fakeHermes({ version: '0.19.0' });
      void answerAll(hermes, random(150, OPERATIONS, 1));
      const server = await runningServer(hermes, { broker: { ...(await store.settings()), concurrency: 8 } });
      const sshd = await startSshd(scratch(), server.port);
      closeLater(sshd.stop);
      const { home, view } = await joinedLaptop(server.pairing, {
        client: { ssh: { host: 'server', config_file: sshd.configFile } },
      });

      let { broker } = server;
      const kill = {
        daemon: () => killDaemon(home),
        tunnel: () => process.kill(tunnelPid(home), 'SIGKILL'),
        async broker() {
          await broker.kill();
          broker = await runningBroker(server.home);
        },
      };
      const ids = [];
      const submitUpTo = async (count) => {
        while (ids.length < count) {
          const reply = await view('gateway_submit', task(`task ${ids.length}`, { wait_seconds: 0 }));
          expect(reply.operation_id, JSON.stringify(reply)).toBeDefined();
          ids.push(reply.operation_id);
        }
      };
      const online = async () => {
        await view('gateway_list', { limit: 1 });
        return (await askDaemon(home, 'status'))?.online;
      };

      const batch = Math.floor(OPERATIONS / KILLS);
      const [leads, pauses, shifts] = [random(batch - 1, KILLS, 4), random(20, KILLS, 2), random(2, KILLS, 3)];
      for (let round = 0; round < KILLS; round++) {
        // Each victim has its turn in every three rounds, and dies somewhere in the round's batch.
        const victim = VICTIMS[(round + shifts[Math.floor(round / 3)]) % 3];
        await expect.poll(online).toBe(true);
        const tunnel = tunnelPid(home);
        await submitUpTo(ids.length + leads[round]);
        const rest = submitUpTo(Math.round(((round + 1) * OPERATIONS) / KILLS));
        await Promise.all([rest, delay(pauses[round]).then(kill[victim])]);
        await expect.poll(async () => (await online()) && !isRunning(tunnel)).toBe(true);
      }

      const views = [];
      for (const operation_id of ids) {
        const last = await view('gateway_wait', { operation_id, timeout: 0 });
        const over = ['completed', 'outcome_unknown'].includes(last.state);
        views.push(over ? last : await view('gateway_wait', { operation_id, timeout: 60 }));
      }
      const prompts = hermes.runs.map(({ prompt }) => prompt);
      expect(new Set(prompts).size).toBe(prompts.length);
      expect(new Set(ids).size).toBe(OPERATIONS);
      for (const [index, { state, result, error }] of views.entries()) {
        const expected = state === 'completed' ? `answer to task ${index}` : 'outcome_unknown restart_unknown';
        expect(result?.text ?? `${state} ${error?.code}`).toBe(expected);
      }
      // Only a broker's death, between a claim and Hermes's acknowledgement, can leave one unknown.
      const unknown = views.filter(({ state }) => state === 'outcome_unknown').map(({ operation_id }) => operation_id);
      expect(unknown.length).toBeLessThanOrEqual((8 * KILLS) / 3);
      const { operations } = await gatewayCommand(server.home, ['operations']);
      const unfinished = operations
        .filter(({ state }) => state !== 'completed')
        .map(({ operation_id }) => operation_id);
      expect(unfinished.sort()).toEqual(unknown.sort());
      console.log(`${store.name}, seed ${SEED}: ${prompts.length} reached Hermes, ${unknown.length} unknown`);
    }, 300_000);
  });
});

async function answerAll(hermes, pauses: number[]) {
  for (let count = 0; ; count++) {
    const run = await hermes.nextRun();
    setTimeout(() => run.complete(`answer to ${run.prompt}`), pauses[count]);
  }
}

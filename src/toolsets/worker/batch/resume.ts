// A job that has ended never changes. So a batch is resumed by a new one, which starts with a copy of its answers.
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { isLive } from '../../../core/jobs/job.js';
import { type Plan, type Submission, submitJob } from '../../../core/jobs/submit.js';
import { lookAfter } from '../../../core/jobs/supervisors.js';
import { readText } from '../../../core/jobs/texts.js';
import { type BatchJob, newestOfLine, requireResults } from '../job.js';
import { type ServerChoice, scopeOf, workerSpec } from '../settings.js';
import { countUnanswered } from './items.js';
import { batchPlan, isChosen } from './submit.js';

type Resumption = Submission & { id: string; server: ServerChoice };

/** Goes on from the newest batch of the line that `batch` is in. The new one belongs to the same client. */
export async function resumeBatch(owner: Bridge, batch: BatchJob, server: ServerChoice): Promise<BatchJob> {
  const bridge = batch.client === null ? owner : owner.forClient(batch.client);
  const request = { caller: 'owner', requestId: null, id: newestOfLine(bridge, batch).id, server };
  return (await submitJob(bridge, { agent: 'worker', plan }, request)).job;
}

function plan(bridge: Bridge, { id, server }: Resumption): Plan<BatchJob> {
  const earlier = lookAfter(bridge, requireResults(bridge, id));
  if (isLive(earlier)) {
    throw new BridgeError('busy', `The batch has not ended (${id}).`, 'It goes on by itself, also after an outage.');
  }
  const { spec, report } = earlier;
  const hasItems = report.total !== undefined;
  if (hasItems && countUnanswered(bridge, id) === 0) {
    const message = `The batch has no readable record without an answer (${id}).`;
    throw new BridgeError('conflict', message, 'See `bridge worker results`.');
  }
  const configured = spec.ownServer ? undefined : bridge.config.worker;
  const today = workerSpec(bridge, spec.maxSteps, {
    url: server.url ?? configured?.base_url ?? spec.server.url,
    model: server.model ?? configured?.model ?? spec.server.model,
  });
  const planned = batchPlan(bridge, readText(bridge, id, 'prompt'), {
    ...spec,
    ...today,
    scope: { ...scopeOf(bridge, spec.scope.protection), roots: spec.scope.roots },
    ownServer: spec.ownServer ?? isChosen(server),
    resumes: hasItems ? id : spec.resumes,
  });
  return { ...planned, sessionId: earlier.sessionId ?? id, auditDetails: { ...planned.auditDetails, resumes: id } };
}

import { clip } from '../../base/text/code-points.js';
import { auditJob } from '../../jobs/audit.js';
import type { Driver, Supervision } from '../../jobs/supervision.js';
import { appendText, readText, replaceText, textLength } from '../../jobs/texts.js';
import { driveRun } from './follow.js';
import type { RunHost } from './host.js';
import type { HermesJob } from './job.js';

const MAX_LOG_CHARS = 8_000_000;
const MAX_FIELD_CHARS = 4000;

export const driver: Driver<HermesJob> = { drive: (run) => driveRun(supervisorHost(run)) };

export function supervisorHost(run: Supervision<HermesJob>): RunHost {
  const { runtime, job } = run;
  return {
    run,
    read: (kind) => readText(runtime, job.id, kind),
    write: (kind, text) => replaceText(runtime, job.id, kind, text),
    save: () => run.save(),
    log(event) {
      const line = JSON.stringify(event, (_, item) => (typeof item === 'string' ? clip(item, MAX_FIELD_CHARS) : item));
      runtime.db.transaction(() => {
        if (textLength(runtime, job.id, 'log') < MAX_LOG_CHARS) appendText(runtime, job.id, 'log', `${line}\n`);
      });
    },
    onAccepted() {
      // An ask uses this driver too, and has a `submit` event of its own.
      if (job.agent !== 'hermes') return;
      auditJob(runtime, job, 'submit', String(job.report.ackStatus), {
        request_id: job.requestId,
        prompt_chars: textLength(runtime, job.id, 'prompt'),
        model_override: job.spec.model !== null,
        provider_override: job.spec.provider !== null,
      });
    },
  };
}

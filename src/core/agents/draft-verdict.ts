// Agents end normally when their model fails, refuses or says nothing. In a draft, none of that is a plain success.
import type { Ending, Warning } from '../jobs/job.js';
import type { Trouble } from '../jobs/relay/trouble.js';
import type { DraftAgentReport, DraftRunner } from './draft-agent.js';

type Reader = Pick<DraftRunner, 'observe' | 'judge'>;

const REFUSED = "The model refused, or its provider's content filter stopped the reply.";

/** Holds an agent's own verdict against its answer, and against what the relay saw of its last turn. */
export function strictReader({ observe, judge }: Reader): Reader {
  return {
    observe(job, event) {
      const answer = observe(job, event);
      if (!answer?.trim()) return undefined;
      job.report.answered = true;
      return answer;
    },
    judge(job, exitCode) {
      const ending = judge(job, exitCode);
      const fault = ending.state === 'completed' && faultOf(job.report);
      return fault ? { ...ending, state: 'failed', ...fault } : ending;
    },
  };
}

/** A later turn that goes well clears the trouble. A refusal leaves a warning, since the work may have a gap. */
export function noteTrouble(report: Partial<DraftAgentReport>, trouble: Trouble | undefined): void {
  report.trouble = trouble;
  if (trouble?.kind !== 'refusal') return;
  warn(report, { code: 'model_refused', message: `${REFUSED} Part of the task may be left undone.` });
}

/** It takes the place of an earlier warning with the same code. */
export function warn(report: Partial<DraftAgentReport>, warning: Warning): void {
  report.warnings = [...(report.warnings ?? []).filter(({ code }) => code !== warning.code), warning];
}

function faultOf({ trouble, answered }: Partial<DraftAgentReport>): Pick<Ending, 'reason' | 'cause'> | undefined {
  if (trouble?.kind === 'refusal') return { reason: 'model_refused', cause: REFUSED };
  if (trouble) {
    const how = trouble.kind === 'status' ? ` with status ${trouble.status}` : '';
    return { reason: 'provider_error', cause: `The agent's last request to its model failed${how}.` };
  }
  return answered ? undefined : { reason: 'no_response_evidence', cause: 'The agent ended without an answer.' };
}

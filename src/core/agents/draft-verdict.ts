import type { DraftRunner } from './draft-agent.js';

type Reader = Pick<DraftRunner, 'observe' | 'judge'>;

/** Agents end a turn normally when the model says nothing at all. With this reader, such a job has failed. */
export function requiringAnswer(agent: string, { observe, judge }: Reader): Reader {
  return {
    observe(job, event) {
      const answer = observe(job, event);
      if (!answer?.trim()) return undefined;
      job.report.answered = true;
      return answer;
    },
    judge(job, exitCode) {
      const ending = judge(job, exitCode);
      if (ending.state !== 'completed' || job.report.answered) return ending;
      return { ...ending, state: 'failed', reason: 'no_response_evidence', cause: `${agent} ended without an answer.` };
    },
  };
}

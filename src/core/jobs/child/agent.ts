import type { JsonObject } from '../../base/text/json.js';
import type { Ending, Job } from '../job.js';
import type { TrackedReport, TrackedSpec } from '../job-changes.js';
import type { AgentLaunch } from '../launch.js';
import type { TextKind } from '../texts.js';

export type ChildSpec = TrackedSpec & { maxOutputBytes: number };

export type ChildReport = TrackedReport & {
  /** For each stream: how far its spool file has been read, and how many of those bytes were kept. */
  stdout: { offset: number; kept: number };
  stderr: { offset: number; kept: number };
  /** Part of the raw output was not kept. */
  outputTruncated: boolean;
  answerTruncated: boolean;
  stderrTail: string;
  /** The supervisor that started the child was lost, and another took over. */
  adopted: boolean;
  /** The system's count of started processes, just before the child's start. See `isPidUnshared`. */
  startsBefore: number;
  /** True while a prompt that is too long for one write is being sent to the child. */
  sendingPrompt: boolean;
  /** Stored once the child and all that it started are gone, so that a later supervisor need not look for them. */
  exit: Exit;
};

/** `code` is negative after a signal, and null if the supervisor that started the child was lost. */
export type Exit = { code: number | null; stopped: boolean };

export type ChildJob = Job<ChildSpec, ChildReport>;

/** An agent that is a program which takes its prompt on stdin and prints one JSON event a line. */
export type ChildAgent<Kind extends ChildJob> = {
  launch(job: Kind): AgentLaunch;
  /** What the agent is told before the caller's prompt. */
  preface?(prompt: string): string;
  /** What the agent is told after the caller's prompt. */
  postscript?: string;
  /** The signal that asks it to stop. */
  stopSignal: NodeJS.Signals;
  /** Which of the job's stored texts gets its stderr. */
  stderrKind: TextKind;
  /** Notes one event in the job's report. Returns the agent's answer, if the event holds a newer one. */
  observe(job: Kind, event: JsonObject): string | undefined;
  /** Whether the report shows that the agent must be stopped now. `judge` then gives the reason. */
  mustEnd?(job: Kind): boolean;
  /** The outcome, going by the report and the exit code. */
  judge(job: Kind, exitCode: number | null): Ending;
};

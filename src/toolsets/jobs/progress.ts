// What a running job is doing, in a few short lines.
import { runnerOf } from '../../core/agents/drafts/agents.js';
import type { DraftJob } from '../../core/agents/drafts/job.js';
import { type Step, stepReader } from '../../core/agents/steps.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { clip } from '../../core/base/text/code-points.js';
import { escapeControls } from '../../core/base/text/terminal.js';
import { isLive } from '../../core/jobs/job.js';
import { readPage, textLength } from '../../core/jobs/texts.js';
import { awaitJob } from '../../core/jobs/waiting.js';
import type { Call } from '../declare/tool.js';

const SHOWN_STEPS = 5;
const STEP_CHARS = 200;
/** How much of the log's end is read. The larger sizes are for events that hold a command's long output. */
const TAIL_CHARS = [16_384, 131_072, 1_048_576];

const LABELS: Record<Exclude<Step['kind'], 'output'>, string> = {
  message: 'Says',
  command: 'Runs',
  edit: 'Edits',
  tool: 'Uses',
  error: 'Error',
  note: 'Note',
};

/** The newest steps, oldest first, without what they printed. */
export async function readLastSteps(bridge: Bridge, job: DraftJob): Promise<string[]> {
  if (textLength(bridge, job.id, 'log') === 0) return [];
  return (await tailReader(bridge, job))(SHOWN_STEPS);
}

/** Waits like `awaitJob`. A client that asked for progress is told of the newest step whenever that changes. */
export async function awaitWithProgress(call: Call, job: DraftJob, seconds: number): Promise<DraftJob> {
  const { bridge, progress } = call;
  const wait = call.wait(seconds);
  if (!progress || seconds === 0 || !isLive(job)) return awaitJob(bridge, job, wait);
  const lastSteps = await tailReader(bridge, job);
  let logChars = 0;
  let step: string | undefined;
  let told: string | undefined;
  return awaitJob(bridge, job, wait, ({ state }) => {
    const chars = textLength(bridge, job.id, 'log');
    if (chars !== logChars) step = lastSteps(1)[0] ?? step;
    logChars = chars;
    const message = step ?? `The job is ${state}.`;
    if (message !== told) progress(message);
    told = message;
    return false;
  });
}

async function tailReader(bridge: Bridge, job: DraftJob): Promise<(count: number) => string[]> {
  const runner = await runnerOf(job.spec);
  return (count) => {
    const length = textLength(bridge, job.id, 'log');
    let words: string[] = [];
    for (const chars of TAIL_CHARS) {
      const from = Math.max(0, length - chars);
      const lines = readPage(bridge, job.id, 'log', from, chars).text.split('\n');
      // The first line may have lost its start, and the last is still being written.
      const whole = lines.slice(from > 0 ? 1 : 0, -1);
      words = whole.flatMap(stepReader(runner)).flatMap(toWords);
      if (words.length >= count || from === 0) break;
    }
    return words.slice(-count);
  };
}

/** Clients show progress in a terminal, so the agent's control characters are escaped. */
function toWords({ kind, text }: Step): string[] {
  if (kind === 'output') return [];
  return [clip(`${LABELS[kind]}: ${escapeControls(text.trim().replace(/\s+/g, ' '))}`, STEP_CHARS)];
}

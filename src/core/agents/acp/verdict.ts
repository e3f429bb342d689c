// Reads the client's events. A job can print anything in their place, so no shape is relied on.
import { digString, type JsonObject } from '../../base/text/json.js';
import { lastWords, plainCause } from '../../jobs/cause.js';
import { type Ending, failedWith } from '../../jobs/job.js';
import type { DraftAgentJob } from '../draft-agent.js';
import { warn } from '../draft-verdict.js';
import { judgeTurn } from '../endings.js';
import type { TranscriptEntry } from '../owner-side.js';

type Report = { stop?: string; failure?: string; exited?: boolean };
type AcpJob = DraftAgentJob & { report: Report; spec: { plan?: { title?: string } } };

const KINDS: TranscriptEntry['kind'][] = ['message', 'command', 'edit', 'tool', 'error', 'note'];
const MAX_SESSION_CHARS = 512;

const EARLY_STOPS = new Map([
  ['max_tokens', 'The model ran out of tokens. A follow-up may go on from there.'],
  ['max_turn_requests', 'The agent reached its limit on steps, or found itself in a loop.'],
  ['cancelled', 'The agent gave up the turn by itself.'],
]);

export function observe({ report }: AcpJob, event: JsonObject): string | undefined {
  if (event.type === 'session') noteSession(report, event);
  if (event.type === 'failure') {
    report.failure = plainCause(digString(event, 'message') ?? '');
    report.exited = event.exited === true;
  }
  if (event.type === 'end') {
    report.stop = plainCause(digString(event, 'stop') ?? '');
    // What it said before its last call of a tool is no answer.
    if (event.answered !== true) report.answered = false;
  }
  return event.type === 'step' && event.kind === 'message' ? digString(event, 'text') : undefined;
}

function noteSession(report: AcpJob['report'], event: JsonObject): void {
  const [id, lost] = [digString(event, 'id'), digString(event, 'lost')];
  if (id && id.length <= MAX_SESSION_CHARS) report.session = id;
  if (lost === undefined) return;
  const message = `The agent had the draft's files, but not the earlier conversation. ${plainCause(lost)}`;
  warn(report, { code: 'conversation_lost', message });
}

export function judge({ report, spec }: AcpJob, exitCode: number | null): Ending {
  const title = spec.plan?.title ?? 'The agent';
  const { stop, failure, exited, stderrTail } = report;
  if (failure !== undefined) {
    const lastError = `${failure} ${exited ? lastWords(stderrTail) : ''}`.trim();
    return judgeTurn(title, { turn: 'failed', lastError, stderrTail }, exitCode);
  }
  if (stop === undefined) return judgeTurn(title, { stderrTail }, exitCode);
  if (stop === 'refusal') return failedWith('model_refused', 'The model refused to go on.');
  // The turn is over, so it does not matter how the client ended while it waited for the agent to exit.
  if (stop === 'end_turn') return { state: 'completed', actor: 'worker', reason: 'process_exit_observed' };
  const cause = EARLY_STOPS.get(stop) ?? `${title} stopped for a reason of its own: ${stop}`;
  return failedWith('process_exit_observed', cause);
}

export function transcribe(event: JsonObject): TranscriptEntry[] {
  if (event.type === 'failure') return [{ kind: 'error', text: digString(event, 'message') ?? '' }];
  const [kind, text] = [KINDS.find((known) => known === event.kind), digString(event, 'text')];
  if (event.type !== 'step' || !kind || text === undefined) return [];
  return [{ kind, text, detail: digString(event, 'detail'), ...(event.begun === true && { begun: true }) }];
}

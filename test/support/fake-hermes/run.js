// One run of the fake Hermes, with the methods by which a test plays the agent.
import { randomBytes } from 'node:crypto';
import { signal } from '../loopback.js';
import { EventStream } from './event-stream.js';

const FINAL = ['completed', 'failed', 'cancelled', 'interrupted'];
const CHOICES = ['once', 'session', 'always', 'deny'];
const USAGE = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };

const now = () => Date.now() / 1000;
const newId = (prefix) => `${prefix}_${randomBytes(16).toString('hex')}`;

export class Run {
  id = newId('run');
  /** Each accepted answer: its body, plus the `command` that it was applied to. */
  answers = [];
  /** Approval requests that wait, oldest first. */
  pending = [];
  /** Set it to leave a stopped run at `stopping`, for the test to end. */
  ignoreStop = false;
  forgotten = false;
  #traits;
  #transcript;
  #fields;

  constructor(traits, body, headers, transcriptOf) {
    this.#traits = traits;
    this.body = body;
    this.headers = headers;
    this.idempotencyKey = traits.idempotency ? headers['idempotency-key'] : undefined;
    this.sessionId = body.session_id ?? this.id;
    this.stream = new EventStream(traits.replaysEvents);
    this.#transcript = transcriptOf(this.sessionId);
    const messages = Array.isArray(body.input) ? body.input : [{ role: 'user', content: body.input }];
    this.prompt = messages.at(-1).content;
    const stored = traits.loadsHistory ? this.#transcript : [];
    const earlier = body.conversation_history ?? (messages.length > 1 ? messages.slice(0, -1) : stored);
    /** The earlier turns that the model would see. */
    this.history = earlier.map(({ role, content }) => ({ role, content }));
    this.#fields = { status: 'running', created_at: now(), updated_at: now(), model: body.model ?? 'hermes-agent' };
    if (traits.generations) this.update({ admission_id: newId('adm'), execution_generation: 1 });
    this.record({ role: 'user', content: this.prompt });
  }

  get status() {
    return this.#fields.status;
  }

  get ended() {
    return FINAL.includes(this.status);
  }

  /** The body of GET /v1/runs/:id. */
  toJSON() {
    const status = { object: 'hermes.run', run_id: this.id, session_id: this.sessionId, ...this.#fields };
    if (!this.#traits.generations)
      return { ...status, approval: this.#traits.namesApprovals ? this.pending[0]?.event : undefined };
    const pending_controls = this.pending.map(({ event: { request_id, command, description, choices } }) => {
      const { execution_generation } = status;
      return { kind: 'approval', prompt_id: request_id, execution_generation, command, description, choices };
    });
    return { ...status, pending_controls };
  }

  /** Sets fields of the status, with no event. */
  update(fields) {
    Object.assign(this.#fields, { updated_at: now() }, fields);
  }

  /** Appends a row to the session's messages. */
  record(message) {
    const blank = { tool_calls: null, tool_name: null, timestamp: now() };
    this.#transcript.push({ id: this.#transcript.length + 1, session_id: this.sessionId, ...blank, ...message });
  }

  /** Sends an event such as `{ event: 'tool.started', tool: 'terminal' }`. */
  emit(event) {
    this.update({ last_event: event.event });
    this.stream.push({ run_id: this.id, timestamp: now(), ...event });
  }

  /** Resolves once someone has opened the event stream. */
  watched() {
    return this.stream.attached.fired;
  }

  dropStream() {
    return this.stream.drop();
  }

  /** As after an hour, or a restart: the run is a 404 from now on. */
  forget() {
    this.forgotten = true;
  }

  complete(output = 'done', extra = {}) {
    const { provider = 'custom', model = 'fake-default' } = this.body;
    const runtime = this.#traits.usesRunModel && { runtime: { provider, model } };
    this.record({ role: 'assistant', content: output });
    this.end('completed', { output, usage: USAGE, ...runtime, ...extra });
  }

  fail(error, extra = {}) {
    this.end('failed', { [this.#traits.generations ? 'output' : 'error']: error, ...extra });
  }

  reachTurnLimit(summary) {
    if (!this.#traits.reportsTurnExit) return this.complete(summary);
    const turn_exit_reason = 'max_iterations_reached(90/90)';
    this.end('failed', { output: summary, completed: false, partial: true, turn_exit_reason });
  }

  end(status, fields = {}) {
    this.pending = [];
    this.update({ status, ...fields });
    this.emit({ event: `run.${status}`, ...fields });
    this.stream.close();
  }

  /** What a crash leaves of a stored run. */
  cutOff() {
    this.pending = [];
    this.update({ status: this.#traits.generations ? 'unknown' : 'interrupted' });
  }

  /** Resolves to the choice, if one comes. */
  askApproval(command, extra = {}) {
    const reason = 'recursive delete';
    const event = {
      command,
      description: reason,
      pattern_key: reason,
      pattern_keys: [reason],
      allow_permanent: true,
      choices: CHOICES,
      ...(this.#traits.namesApprovals && { request_id: newId('req') }),
      ...extra,
    };
    const answered = signal();
    this.pending.push({ event, answered });
    this.update({ status: 'waiting_for_approval' });
    this.emit({ event: 'approval.request', ...event });
    return answered.fired;
  }

  /** The oldest request times out. No event says so, and 0.19.0 even keeps the status. */
  expireApproval() {
    this.pending.shift();
    if (this.#traits.namesApprovals && this.pending.length === 0) this.update({ status: 'running' });
  }

  answer(request, body) {
    this.pending = this.pending.filter((other) => other !== request);
    this.answers.push({ ...body, command: request.event.command });
    if (this.pending.length === 0) this.update({ status: 'running' });
    this.emit({ event: 'approval.responded', choice: body.choice, resolved: 1 });
    request.answered.fire(body.choice);
  }
}

// The fake's routes. Each returns `{ status?, body, headers? }`, or `{ stream }` to take over the response.
import { isDeepStrictEqual } from 'node:util';
import { featuresOf } from './traits.js';

const ROUTES = {
  'GET /health': health,
  'GET /v1/health': health,
  'GET /v1/capabilities': capabilities,
  'GET /v1/models': () => ({ body: { object: 'list', data: [{ id: 'hermes-agent', object: 'model' }] } }),
  'POST /v1/runs': submit,
  'GET /v1/runs/:id': withRun((run) => ({ body: run.toJSON() })),
  'GET /v1/runs/:id/events': withRun(events),
  'POST /v1/runs/:id/approval': withRun(approval),
  'POST /v1/runs/:id/stop': withRun(stop),
  'POST /v1/runs/:id/resolve-unknown': withRun(resolveUnknown),
  'GET /api/sessions/:id/messages': messages,
};

const NO_ROUTE = { status: 404, body: '404: Not Found' };

export function findRoute(method, path) {
  for (const [route, handle] of Object.entries(ROUTES)) {
    const match = `${method} ${path}`.match(`^${route.replace(':id', '([^/]+)')}$`);
    if (match) return { route, handle, id: decodeURIComponent(match[1] ?? '') };
  }
  return { route: `${method} ${path}`, handle: () => NO_ROUTE };
}

export function refusal(status, message, code = null) {
  return { status, body: { error: { message, type: 'invalid_request_error', param: null, code } } };
}

const noSuchRun = (id) => refusal(404, `Run not found: ${id}`, 'run_not_found');

function withRun(handle) {
  return (call) => {
    const run = call.gateway.known.find(({ id }) => id === call.id);
    return run ? handle(run, call, call.gateway.traits) : noSuchRun(call.id);
  };
}

function health({ gateway }) {
  return { body: { status: 'ok', platform: 'hermes-agent', version: gateway.reportedVersion } };
}

function capabilities({ gateway }) {
  const about = { object: 'hermes.api_server.capabilities', platform: 'hermes-agent', model: 'hermes-agent' };
  return { body: { ...about, auth: { type: 'bearer', required: true }, features: featuresOf(gateway.traits) } };
}

function submit({ gateway, headers, body }) {
  if (!body?.input?.length) return refusal(400, "Missing 'input' field");
  const { idempotency } = gateway.traits;
  const key = idempotency ? headers['idempotency-key'] : undefined;
  if (key !== undefined && !/^[!-~]{1,255}$/.test(key)) return refusal(400, 'Bad key', 'invalid_idempotency_key');
  const first = key && gateway.known.find((run) => run.idempotencyKey === key);
  if (first) return replay(first, body, headers);

  const blocked = gateway.known.some((run) => run.status === 'unknown' && run.sessionId === body.session_id);
  const run = gateway.start(body, headers, { queued: blocked });
  return { status: 202, body: { run_id: run.id, status: 'started', ...(idempotency && { replayed: false }) } };
}

function replay(run, body, headers) {
  const scope = 'x-hermes-session-key';
  if (!isDeepStrictEqual(run.body, body) || run.headers[scope] !== headers[scope]) {
    return refusal(409, 'The key was used with another request', 'idempotency_key_conflict');
  }
  const reply = { run_id: run.id, status: run.status, replayed: true };
  return { status: 202, body: reply, headers: { 'idempotency-replayed': 'true' } };
}

function events(run, { headers, query }) {
  if (run.stream.gone) return noSuchRun(run.id);
  const lastSeq = Number(headers['last-event-id'] ?? query.get('last_seq') ?? -1);
  return { stream: (response) => run.stream.attach(response, lastSeq) };
}

function approval(run, { body = {} }, { generations, namesApprovals }) {
  if (generations && Object.keys(body).sort().join() !== 'choice,execution_generation,request_id') {
    return refusal(400, 'Expected exactly request_id, execution_generation and choice');
  }
  const choice = ['approve', 'approved', 'allow'].includes(body.choice) ? 'once' : body.choice;
  if (!['once', 'session', 'always', 'deny'].includes(choice)) {
    return refusal(400, 'Invalid approval choice', 'invalid_approval_choice');
  }
  if (run.ended) return refusal(409, 'The run has no active approval session', 'approval_not_active');
  const named = namesApprovals && body.request_id;
  const request = run.pending.find(({ event }) => !named || event.request_id === named);
  if (!request || (generations && body.execution_generation !== run.toJSON().execution_generation)) {
    return refusal(409, 'The run has no such pending approval', 'approval_not_pending');
  }
  run.answer(request, { ...body, choice });
  if (generations) return { body: { run_id: run.id, status: 'resolved', prompt_id: named } };
  return { body: { object: 'hermes.run.approval_response', run_id: run.id, choice, resolved: 1 } };
}

function stop(run, _call, { stopsFinishedRuns }) {
  if (run.ended) return stopsFinishedRuns ? { body: run.toJSON() } : noSuchRun(run.id);
  if (run.status === 'unknown') return refusal(409, 'This process does not own the run', 'run_not_active');
  run.update({ status: 'stopping' });
  if (!run.ignoreStop) run.end('cancelled');
  return { body: { run_id: run.id, status: 'stopping' } };
}

function resolveUnknown(run, { gateway, body }, { generations }) {
  if (!generations) return NO_ROUTE;
  const { status, admission_id, execution_generation } = run.toJSON();
  if (status !== 'unknown' || !isDeepStrictEqual(body, { admission_id, execution_generation })) {
    return refusal(409, 'The run is not unknown in that generation');
  }
  run.end('interrupted');
  const next = gateway.known.find((other) => other.status === 'queued' && other.sessionId === run.sessionId);
  if (next) gateway.begin(next);
  return { body: run.toJSON() };
}

function messages({ gateway, id, query }) {
  const rows = gateway.sessions.get(id);
  if (!rows) return refusal(404, `Session not found: ${id}`, 'session_not_found');
  return { body: { object: 'list', session_id: id, data: gateway.traits.pagesMessages ? page(rows, query) : rows } };
}

function page(rows, query) {
  const offset = Number(query.get('offset'));
  const cut = (ordered) => ordered.slice(offset, offset + Math.min(Number(query.get('limit') ?? 500), 500));
  return query.get('order') === 'oldest' ? cut(rows) : cut(rows.toReversed()).toReversed();
}

import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { isDraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { formatCount } from '../../core/base/text/units.js';
import type { Job } from '../../core/jobs/job.js';
import { changeWarnings } from '../../core/jobs/job-changes.js';
import type { Html } from '../../core/os/http/page.js';
import type { Choice } from '../../core/workspace/changes/undo-choice.js';
import { CONFLICT_REASONS, type UndoPlan } from '../../core/workspace/changes/undo-plan.js';
import type { Direction } from '../../core/workspace/changes/undo-task.js';
import { hasWork, previewUndo, undoJob } from '../jobs/changes.js';
import { findByPrefix, shortId } from '../jobs/ids.js';
import { DRAFT_UNDO, formatNothingToDo, formatRemainder, listPlannedPaths, OWN_EDITS } from '../jobs/wording.js';
import { factList, formField, notice, ownerPage, pathList } from './parts.js';
import { decideOnce, stampOf } from './review/decisions.js';

const SHOWN_PATHS = 500;

const WORDS = {
  undo: { title: 'Undo this job?', button: 'Undo', aside: `${OWN_EDITS} You can bring the changes back afterwards.` },
  redo: { title: 'Bring its changes back?', button: 'Redo', aside: 'You can undo them again afterwards.' },
};

export function undoRoutes(bridge: Bridge): Hono {
  const app = new Hono();
  for (const direction of ['undo', 'redo'] as const) {
    app.get(`/jobs/:id/${direction}`, (c) => {
      const body = previewCard(bridge, findByPrefix(bridge, c.req.param('id')), direction, choiceOf(c));
      return ownerPage(c, bridge, { tab: '/jobs', title: WORDS[direction].button, body });
    });
    app.post(`/jobs/:id/${direction}`, async (c) => {
      const job = findByPrefix(bridge, c.req.param('id'));
      const choice = choiceOf(c);
      // Each undo of a draft takes back one more apply, so a repeat must not count as a new one.
      const seen = (await formField(c, 'seen')) || stampOf(bridge, job);
      const address = await decideOnce(bridge, job, { request: [direction, choice], seen }, async () => {
        const plan = await undoJob(bridge, job, direction, choice);
        return { done: true, view: notice(plan.partial ? 'warn' : 'good', formatResult(plan, direction)) };
      });
      return c.redirect(address, 303);
    });
  }
  return app;
}

function formatResult(plan: UndoPlan, direction: Direction): string {
  if (!hasWork(plan)) return formatNothingToDo(plan, direction);
  const done = `${direction === 'undo' ? 'Took' : 'Brought'} back the changes to ${formatCount(plan.steps.length, 'path')}.`;
  return plan.partial ? `${done} Some paths were left as they are.` : done;
}

/** The choice is in the query. The form posts to its own URL, so the undo gets the same choice as its preview. */
function choiceOf(c: Context): Choice {
  return { skipConflicts: c.req.query('conflicts') === 'skip' };
}

function previewCard(bridge: Bridge, job: Job, direction: Direction, choice: Choice): Html {
  const plan = previewUndo(bridge, job, direction, choice);
  const skip = html`<a class="button" href="/jobs/${job.id}/${direction}?conflicts=skip">Leave these out…</a>`;
  const { title, button, aside } = WORDS[direction];
  const ready = plan.conflicts.length === 0 && hasWork(plan);
  return html`<form class="card" method="post">
    <h1>${isDraftJob(job) ? 'Undo the latest apply?' : title}</h1><input type="hidden" name="seen" value="${stampOf(bridge, job)}">
    ${factList({ job: shortId(job.id), workspace: plan.workspace })}
    ${(isDraftJob(job) ? [] : changeWarnings(bridge, job)).map(({ message }) => notice('warn', message))}
    ${planView(plan, direction, isDraftJob(job) ? DRAFT_UNDO : aside)}
    <div class="actions">
      ${ready ? html`<button class="primary">${button}</button>` : ''}${plan.conflicts.length > 0 ? skip : ''}<a class="button" href="/jobs/${job.id}">Back</a>
    </div>
  </form>`;
}

function planView(plan: UndoPlan, direction: Direction, aside: string): Html {
  if (plan.conflicts.length > 0) {
    const conflicts = plan.conflicts.map(({ path, reason }) => ({
      what: 'conflict',
      path,
      remark: CONFLICT_REASONS[reason],
    }));
    return html`${notice('bad', 'Nothing can be changed. Undo later jobs first, or leave these out.')}
      ${pathList(conflicts.slice(0, SHOWN_PATHS))}`;
  }
  const paths = listPlannedPaths(plan);
  const more = paths.length > SHOWN_PATHS ? `And ${formatCount(paths.length - SHOWN_PATHS, 'more path')}. ` : '';
  return html`${plan.resuming ? notice('warn', 'An earlier undo stopped part way.') : ''}
    ${plan.partial && hasWork(plan) ? notice('warn', `This ${direction} is partial. ${formatRemainder(plan)}`) : ''}
    ${pathList(paths.slice(0, SHOWN_PATHS))}
    <p class="muted">${more}${hasWork(plan) ? aside : formatNothingToDo(plan, direction)}</p>`;
}

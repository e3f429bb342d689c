// Shows the result of job_start or job_get, apart from its long texts.
import type { Summary } from '../toolsets/jobs/tools/view.js';
import { part, setText, textElement } from './elements.js';

const NAMED = 5;

const FATES: Record<NonNullable<Summary['draft']>['state'], string> = {
  working: 'The job works on a copy of your folder.',
  no_changes: 'There is nothing to apply.',
  waiting: 'The draft waits for your review.',
  apply_unfinished: 'An apply or undo has not finished.',
  partly_applied: 'You applied a part of the draft.',
  applied: 'You applied the draft.',
  undone: 'You applied the draft, then took that back.',
  discarded: 'You discarded the draft.',
  expired: 'The draft has expired.',
};

export function isLive({ state }: Summary): boolean {
  return state === 'queued' || state === 'running';
}

export function showState(state: string): void {
  setText('#state', state.charAt(0).toUpperCase() + state.slice(1).replace('_', ' '));
  part('#state').className = state;
}

export function showSummary(job: Summary): void {
  const { title, state, agent, model, workspace, steps = [], changes, page_url } = job;
  setText('#title', title);
  showState(state);
  setText('#facts', [agent, model, workspace.split('/').at(-1)].filter(Boolean).join(' · '));
  part('#remarks').replaceChildren(...remarksOn(job).map((remark) => textElement('li', remark)));
  part('#latest').replaceChildren(...steps.map((step) => textElement('li', step)));
  const files = countFiles(job);
  setText('#counts', `${files} ${files === 1 ? 'file' : 'files'}, +${changes?.lines_added} −${changes?.lines_removed}`);
  setText('#fate', describeFate(job));
  part('#open').hidden = !page_url;
}

export function countFiles({ changes }: Summary): number {
  return changes ? changes.added + changes.changed + changes.deleted : 0;
}

function remarksOn({ cause, warnings = [], changes, refused_hosts, draft }: Summary): string[] {
  return [
    ...(cause ? [cause] : []),
    ...warnings.map(({ message }) => message),
    ...list('Check with care: ', [...new Set(changes?.review?.map(({ path }) => path))]),
    ...list('Written, but not part of the draft: ', changes?.not_applied),
    ...list('Hosts that were refused: ', refused_hosts),
    ...(draft?.latest_job_id ? ['Another job of this draft has the diff that you review.'] : []),
  ];
}

function list(label: string, items: string[] = []): string[] {
  if (items.length === 0) return [];
  return [`${label}${items.slice(0, NAMED).join(', ')}${items.length > NAMED ? ' and more' : ''}`];
}

function describeFate({ draft, page_url }: Summary): string {
  if (!draft) return 'This job only reads. Its copy is thrown away.';
  const where = draft.state === 'waiting' && !page_url ? ' In a terminal, run: bridge approvals' : '';
  return FATES[draft.state] + where;
}

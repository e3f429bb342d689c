// The card that a chat app shows for job_start. It runs in the app's frame, and calls no tool but job_get.
import { App, applyDocumentTheme } from '@modelcontextprotocol/ext-apps';
import type { JobPage } from '../toolsets/jobs/pages.js';
import type { Summary } from '../toolsets/jobs/tools/view.js';
import { part, setText } from './elements.js';
import { LongText, type View } from './long-text.js';
import { countFiles, isLive, showState, showSummary } from './summary.js';

type ToolResult = Awaited<ReturnType<App['callServerTool']>>;

/** The card asks often and never waits, since a waiting call would block a transport that carries one at a time. */
const REFRESH_MS = 2000;
const MAX_FAILURES = 3;

const app = new App({ name: 'Job card', version: '1' });
const readPage = (view: View, offset: number): Promise<JobPage | undefined> => getJob<JobPage>({ view, offset });
const answer = new LongText('answer', readPage);
const diff = new LongText('diff', readPage);
const steps = new LongText('steps', readPage);

let job: Summary | undefined;
let timer: number | undefined;
let failures = 0;

app.addEventListener('toolinput', ({ arguments: given }) => {
  if (!job && typeof given?.title === 'string' && given.title) setText('#title', given.title);
});
app.addEventListener('toolresult', (result) => {
  if (result.isError || !result.structuredContent) {
    showState('error');
    return setText('#problem', problemIn(result));
  }
  show(result.structuredContent as Summary);
  // In a chat that is opened again, the result may be days old.
  void refresh();
});
app.addEventListener('toolcancelled', () => {
  if (job) return;
  showState('unknown');
  setText('#problem', 'The chat stopped waiting. If the job had started, it goes on.');
});
app.addEventListener('hostcontextchanged', followTheme);
document.addEventListener('visibilitychange', () => void refresh());
part('#refresh').addEventListener('click', () => void refresh());
part('#open').addEventListener('click', openPage);

await app.connect();
followTheme();

function followTheme(): void {
  const theme = app.getHostContext()?.theme;
  if (theme) applyDocumentTheme(theme);
}

function show(current: Summary): void {
  job = current;
  showSummary(current);
  const ended = !isLive(current);
  answer.offer(ended && current.answer !== undefined);
  diff.offer(ended && countFiles(current) > 0);
  steps.offer(ended);
}

/** It goes on by itself while the job is live and the card can be seen. After that, the button is there. */
async function refresh(): Promise<void> {
  window.clearTimeout(timer);
  if (!job || document.hidden) return;
  const current = await getJob<Summary>({});
  failures = current ? 0 : failures + 1;
  // Replies can overtake each other, and a job that has ended is not shown as running again.
  if (current && (isLive(job) || !isLive(current) || job.state === 'unknown')) show(current);
  const goesOn = isLive(job) && failures < MAX_FAILURES;
  part('#refresh').hidden = goesOn;
  window.clearTimeout(timer);
  if (goesOn) timer = window.setTimeout(refresh, REFRESH_MS);
}

async function getJob<Result>(more: object): Promise<Result | undefined> {
  try {
    const result = await app.callServerTool({ name: 'job_get', arguments: { job_id: job?.job_id, ...more } });
    if (result.isError) throw new Error(problemIn(result));
    setText('#problem', '');
    return result.structuredContent as Result;
  } catch (error) {
    setText('#problem', `This card could not be brought up to date. ${(error as Error).message}`);
    return undefined;
  }
}

/** A frame cannot open a window itself, so it asks the app. */
async function openPage(): Promise<void> {
  const url = job?.page_url;
  if (!url) return;
  const { isError } = await app.openLink({ url }).catch(() => ({ isError: true }));
  if (isError) setText('#problem', `The app did not open the link. It is ${url}`);
}

function problemIn({ structuredContent, content }: ToolResult): string {
  const { error } = (structuredContent ?? {}) as { error?: { message: string; action: string } };
  if (error) return `${error.message} ${error.action}`;
  return content.find((block) => block.type === 'text')?.text ?? 'The app passed on no result.';
}

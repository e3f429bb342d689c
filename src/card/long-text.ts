// The answer, the diff or the steps of a job that has ended, read a page at a time.
import type { JobPage } from '../toolsets/jobs/pages.js';
import { part, textElement } from './elements.js';

export type View = 'answer' | 'diff' | 'steps';

/** Gives undefined if the page could not be read. */
type ReadPage = (view: View, offset: number) => Promise<JobPage | undefined>;

export class LongText {
  private readonly fold: HTMLDetailsElement;
  private readonly more: HTMLElement;
  private text = '';
  private next: number | null = 0;
  private reading = false;

  constructor(
    private readonly view: View,
    private readonly readPage: ReadPage,
  ) {
    this.fold = part(`#${view}`) as HTMLDetailsElement;
    this.more = part(`#${view} button`);
    // It scrolls, so the keyboard must reach it.
    part(`#${view} pre`).tabIndex = 0;
    this.more.addEventListener('click', () => this.readOn());
    this.fold.addEventListener('toggle', () => this.readStart());
  }

  /** Nothing is read until the text is offered and its fold is open. */
  offer(offered: boolean): void {
    this.fold.hidden = !offered;
    this.readStart();
  }

  private readStart(): void {
    if (!this.fold.hidden && this.fold.open && this.next === 0) void this.readOn();
  }

  private async readOn(): Promise<void> {
    if (this.reading || this.next === null) return;
    this.reading = true;
    const page = await this.readPage(this.view, this.next);
    this.reading = false;
    if (!page) return;
    this.text += page.text;
    this.next = page.next_offset;
    this.more.hidden = this.next === null;
    // A page may end inside a line, so all lines are made anew.
    const lines = this.text.replace(/\n$/, '').split('\n');
    const shown = this.view === 'diff' ? diffLines(lines) : lines.map((line) => textElement('span', line.trimEnd()));
    if (page.truncated && this.next === null)
      shown.push(textElement('span', 'The rest was too long to keep.', 'muted'));
    const content = document.createDocumentFragment();
    for (const line of shown) content.append(line);
    part(`#${this.view} pre`).replaceChildren(content);
  }
}

const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', ' ': '' };

function diffLines(lines: string[]): HTMLElement[] {
  let inHunk = false;
  return lines.flatMap((line) => {
    if (line.startsWith('diff --git ')) {
      inHunk = false;
      return textElement('span', /^diff --git ("?)a\/(.*) \1b\/\2$/.exec(line)?.slice(1).join('') ?? line, 'file');
    }
    inHunk ||= line.startsWith('@@');
    if (inHunk) return textElement('span', line.replace(/\r$/, '␍'), LINE_CLASSES[line.charAt(0)] ?? 'muted');
    // These repeat the file's name, or give its hashes.
    return /^(index|---|\+\+\+) /.test(line) ? [] : textElement('span', line, 'muted');
  });
}

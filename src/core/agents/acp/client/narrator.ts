// An agent sends its text in pieces, and each call of a tool as a series of changes. A log needs whole steps.
import { clip } from '../../../base/text/code-points.js';
import { dig, digList, digString } from '../../../base/text/json.js';
import { MIB } from '../../../base/text/sizes.js';
import type { TranscriptEntry } from '../../owner-side.js';

type Call = { kind?: string; title?: string; command?: string; path?: string; output?: string; announced?: string };

/** More than the supervisor reads of one line, so that it notices the cut and says so. */
const MAX_MESSAGE_UNITS = MIB;
const MAX_TITLE_CHARS = 4000;
const OUTPUT_END_UNITS = 4000;
const EDITS = ['edit', 'delete', 'move'];

/** Nearly every field of an update is optional, and `rawInput` may be anything, so no shape is relied on. */
export class Narrator {
  /** Whether the agent has said anything since it last called a tool. */
  answered = false;
  private message = '';
  /** An entry of null is a call that has ended. */
  private readonly calls = new Map<string, Call | null>();

  constructor(private readonly tell: (step: TranscriptEntry) => void) {}

  take(update: unknown): void {
    const kind = digString(update, 'sessionUpdate');
    if (kind === 'agent_message_chunk') this.takeText(update);
    else if (kind === 'tool_call' || kind === 'tool_call_update') this.takeCall(update, kind === 'tool_call');
    else if (kind === 'notice') {
      const text = clip(digString(update, 'title') ?? '', MAX_TITLE_CHARS);
      this.tell({ kind: 'note', text, detail: abridge(digString(update, 'description')) });
    }
  }

  /** Some agents announce a call only by asking for permission, and it begins as soon as that is given. */
  takeAllowed(call: unknown): void {
    this.takeCall(call, true, 'in_progress');
  }

  private takeCall(change: unknown, isNew: boolean, status = digString(change, 'status')): void {
    const id = digString(change, 'toolCallId') ?? '';
    const known = this.calls.get(id);
    // Some providers use the same id for every call, so only a late change to an ended call is dropped.
    if (known === null && !isNew) return;
    if (!known) {
      this.endMessage();
      this.answered = false;
    }
    const call = merge(known ?? {}, change);
    const step = describe(call);
    if (status === 'completed' || status === 'failed') {
      this.calls.set(id, null);
      const detail = [call.output, status === 'failed' && '(failed)'].filter(Boolean).join('\n');
      // What a search or a read returns would bury the steps that did something.
      const isShown = detail !== '' && (step.kind === 'command' || status === 'failed');
      this.tell({ ...step, text: call.announced ?? step.text, ...(isShown && { detail }) });
      return;
    }
    this.calls.set(id, call);
    // A pending call may still lack its arguments.
    if (call.announced === undefined && status === 'in_progress') {
      call.announced = step.text;
      this.tell({ ...step, begun: true });
    }
  }

  /** Tells what is left, at the end of the turn. */
  finish(): void {
    for (const call of this.calls.values()) if (call && call.announced === undefined) this.tell(describe(call));
    this.calls.clear();
    this.endMessage();
  }

  private takeText(update: unknown): void {
    // Gemini CLI marks the first piece of an answer that replaces one which broke off.
    if (dig(update, '_meta', 'reset') === true) this.message = '';
    const text = digString(update, 'content', 'text') ?? '';
    if (this.message.length < MAX_MESSAGE_UNITS) this.message += text;
    if (text.trim()) this.answered = true;
  }

  private endMessage(): void {
    if (this.message.trim()) this.tell({ kind: 'message', text: this.message });
    this.message = '';
  }
}

function merge(call: Call, change: unknown): Call {
  const output = digList(change, 'content').flatMap((part) => digString(part, 'content', 'text') ?? []);
  const paths = [...digList(change, 'locations'), ...digList(change, 'content')].map((part) => digString(part, 'path'));
  return {
    announced: call.announced,
    kind: digString(change, 'kind') ?? call.kind,
    title: digString(change, 'title') ?? call.title,
    command: digString(change, 'rawInput', 'command') ?? call.command,
    path: paths.find(Boolean) ?? call.path,
    output: abridge(output.join('\n')) ?? call.output,
  };
}

function describe({ kind = '', title, command, path }: Call): TranscriptEntry {
  const named = (text = 'a tool'): string => clip(text, MAX_TITLE_CHARS);
  if (kind === 'execute') return { kind: 'command', text: named(command ?? title) };
  if (EDITS.includes(kind)) return { kind: 'edit', text: named(path ? `${kind} ${path}` : title) };
  return { kind: 'tool', text: named(title) };
}

function abridge(text = ''): string | undefined {
  if (text.length <= 2 * OUTPUT_END_UNITS) return text || undefined;
  return `${text.slice(0, OUTPUT_END_UNITS)}\n…\n${text.slice(-OUTPUT_END_UNITS)}`.toWellFormed();
}

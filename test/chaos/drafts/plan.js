// One draft: its agent, what each of its jobs edits, and what the owner will do.
import { DRAFT_WORKSPACES } from '../agents.js';
import { FILES, SLOTS } from './folder.js';

const TOOLS = { submit: 'job_start', result: 'job_get', cancel: 'job_cancel', id: 'job_id' };

export const DRAFT_AGENTS = {
  fakeCodexDraft: { agent: 'codex', real: false },
  fakeAcpDraft: { agent: 'fake-acp', real: false },
  codexDraft: { agent: 'codex', real: true },
  opencodeDraft: { agent: 'opencode', real: true },
  hermesDraft: { agent: 'hermes', real: true },
  claudeDraft: { agent: 'claude', real: true },
  geminiDraft: { agent: 'gemini', real: true },
};

/** The owner's steps once the last job has ended, with their weights. Whatever still waits after them is discarded. */
const ENDINGS = {
  apply: 40,
  'apply undo': 15,
  'apply undo apply': 4,
  applyPart: 8,
  'applyPart apply': 8,
  'applyPart apply undo undo': 3,
  'abandonApply undo': 7,
  discard: 15,
};

/** Takes the first of `jobs`, and may take the second as its follow-up. */
export function planDraft(random, jobs, { folders, servers }) {
  const { agent, real } = DRAFT_AGENTS[jobs[0].kind];
  const folder = folders[random.pick(DRAFT_WORKSPACES[real ? 'real' : 'fake'])];
  const beginsByReading = random.chance(0.08);
  const turns = jobs.slice(0, random.chance(0.38) ? 2 : 1).map((job, turn) => {
    const { tag, kind, seconds } = job;
    // A follow-up has slots of its own. An apply of it then never has to take back a line of an earlier apply.
    const slot = () => 2 * random.between(0, SLOTS / 2 - 1) + turn;
    const edits = random
      .shuffled(FILES)
      .slice(0, 2)
      .map((file) => ({ file, slot: slot() }));
    const command = ['bash work.sh', tag, seconds, turn, ...edits.map(({ file, slot }) => `${file}:${slot}`)].join(' ');
    const holds = kind !== 'fakeCodexDraft' && random.chance(0.3);
    const args = {
      ...{ request_id: tag, agent, workspace: folder.path, mode: turn === 0 && beginsByReading ? 'read' : 'draft' },
      prompt: [`RUN:${command}`, ...(holds ? [`HOLD:${tag}`] : []), `SAY:${tag}`].join('\n'),
      ...(random.chance(0.2) && { attachments: [{ name: 'brief.txt', text: tag }] }),
    };
    return {
      ...{ ...job, tools: TOOLS, args, turn, edits, real, holds },
      // Only the first server has the real Hermes.
      submitTo: agent === 'hermes' ? servers.slice(0, 1) : servers,
      // A draft lasts long enough to meet many faults. Without some shelter from them, few would complete.
      sheltered: random.chance(real ? 0.8 : 0.5),
    };
  });
  return {
    ...{ random, folder, turns },
    name: `${turns[0].tag} (${turns[0].kind})`,
    appliesEarly: random.chance(0.25),
    ending: random.weighted(ENDINGS).split(' '),
  };
}

// Each parser that this project wrote, fed damaged input. `node targets.js NAME FOLDER` prints how the inputs fared.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runner as acpRunner } from '../../src/core/agents/acp/runner.ts';
import { runner as claudeRunner } from '../../src/core/agents/claude/runner.ts';
import { runner as codexRunner } from '../../src/core/agents/codex/draft/runner.ts';
import { judgeCodex, observeCodex } from '../../src/core/agents/codex/events.ts';
import { transcribeCodex } from '../../src/core/agents/codex/transcript.ts';
import { strictReader } from '../../src/core/agents/draft-verdict.ts';
import { blindAsk, namedAsk, StreamedAsks } from '../../src/core/agents/hermes/asks.ts';
import { runner as hermesRunner } from '../../src/core/agents/hermes/draft/runner.ts';
import { endingOf, noteStatus } from '../../src/core/agents/hermes/status.ts';
import { transcribeHermes } from '../../src/core/agents/hermes/transcript.ts';
import { runner as openCodeRunner } from '../../src/core/agents/opencode/draft/runner.ts';
import { observeOpenCode } from '../../src/core/agents/opencode/events.ts';
import { judgeOpenCode } from '../../src/core/agents/opencode/judge.ts';
import { transcribeOpenCode } from '../../src/core/agents/opencode/transcript.ts';
import { parseConfig } from '../../src/core/base/config/load.ts';
import { BridgeError } from '../../src/core/base/errors.ts';
import { sortMessage } from '../../src/mcp/messages.ts';
import { readArchive } from '../../src/release/archive/read.ts';
import { readSignedTag } from '../../src/release/git/tag.ts';
import { parseTagSignature } from '../../src/release/source/tag-signer.ts';
import { parseSums } from '../../src/release/verify/sums-format.ts';
import { formatPairing, parsePairing } from '../../src/toolsets/gateway/common/pairing.ts';
import { readAnswers } from '../../src/toolsets/worker/batch/answers.ts';
import { damagedBytes, damagedEvents } from './mutate.js';
import {
  ACP_EVENTS,
  CLAUDE_EVENTS,
  CODEX_EVENTS,
  HERMES_EVENTS,
  HERMES_STATUS,
  OPENCODE_EVENTS,
  SECRET,
} from './samples.js';

const COUNT = 1000;
const HASH = 'ab'.repeat(32);

const [name, folder] = process.argv.slice(2);
const sample = (file) => readFileSync(join(folder, file));
const newJob = () => ({ spec: {}, report: {}, sessionId: null });

/** A target is its inputs, and a function that returns what a client would be told of one. */
const TARGETS = {
  'stdio lines': () => [
    damagedBytes(
      [`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","_meta":{"key":"${SECRET}"}}}`],
      COUNT,
    ),
    (bytes) => sortMessage(bytes.toString(), 'auto', 'line').reply,
  ],
  'Codex events': () => [damagedEvents(CODEX_EVENTS, COUNT), childReader(observeCodex, transcribeCodex, judgeCodex)],
  'OpenCode events': () => [
    damagedEvents(OPENCODE_EVENTS, COUNT),
    childReader(observeOpenCode, transcribeOpenCode, judgeOpenCode),
  ],
  'Hermes events': () => [damagedEvents([...HERMES_EVENTS, HERMES_STATUS], COUNT), readHermes],
  "an ACP agent's events in a draft": () => draftTarget(acpRunner, ACP_EVENTS),
  "Claude Code's events in a draft": () => draftTarget(claudeRunner, CLAUDE_EVENTS),
  "Codex's events in a draft": () => draftTarget(codexRunner, CODEX_EVENTS),
  "Hermes's events in a draft": () => draftTarget(hermesRunner, [...HERMES_EVENTS, { session_id: 's' }]),
  "OpenCode's events in a draft": () => draftTarget(openCodeRunner, OPENCODE_EVENTS),
  "a model's answers": () => [
    damagedBytes(
      ['Here: <json>{"results":[{"source_index":0,"confidence":0.9}]}</json>', '```json\n{"results":[]}\n```'],
      COUNT,
    ),
    (bytes) => readAnswers(bytes.toString(), 2, () => undefined),
  ],
  tags: () => [damagedBytes([sample('tag')], COUNT), readTag],
  checksums: () => [
    damagedBytes([`${HASH}  a.zip\nSHA256 (b c.tgz) = ${HASH}\n\\${HASH} *d\\ne\n`], COUNT),
    (bytes) => parseSums(bytes, 'SHA256SUMS'),
  ],
  'ZIP archives': () => archiveTarget('zip'),
  'tar archives': () => archiveTarget('tar'),
  'tar.gz archives': () => archiveTarget('tar.gz'),
  'pairing strings': () => [
    damagedBytes(
      [formatPairing({ url: 'https://127.0.0.1:1', device: 'laptop', token: SECRET, certificate: null })],
      COUNT,
    ),
    (bytes) => void parsePairing(bytes.toString()),
  ],
  'the config': () => [
    damagedBytes(
      [
        `{"codex":{"workspaces":[{"path":"/a"}]},// note\n"gateway":{"broker":{"database_url":"postgres://u:${SECRET}@h"}}}`,
      ],
      COUNT,
    ),
    (bytes) => void parseConfig(bytes.toString(), 'config'),
  ],
};

function childReader(observe, transcribe, judge) {
  return (events) => {
    const job = newJob();
    for (const event of events) {
      observe(job, event);
      checkTranscript(transcribe(event));
    }
    return [0, 1, -9, null].map((exitCode) => judge(job, exitCode));
  };
}

/** A job can print anything in its agent's place. */
function draftTarget(runner, samples) {
  const { observe, judge } = strictReader(runner);
  const observeSession = (job, event) => {
    observe(job, event);
    const { session = '' } = job.report;
    // A follow-up puts it on a command line, except for an ACP agent.
    if (typeof session !== 'string' || (runner !== acpRunner && !/^(\w[\w-]*)?$/.test(session)))
      throw new Error('The session is no plain word');
  };
  return [damagedEvents(samples, COUNT), childReader(observeSession, runner.transcribe, judge)];
}

function readHermes(events) {
  const [job, asks] = [newJob(), new StreamedAsks()];
  return events.map((event) => {
    asks.observe(event, 1);
    asks.current(0);
    namedAsk(event, 1);
    blindAsk(event);
    checkTranscript(transcribeHermes(event));
    noteStatus(job, event);
    return endingOf(event);
  });
}

function checkTranscript(entries) {
  for (const { text, detail = '' } of entries) {
    if (typeof text !== 'string' || typeof detail !== 'string') throw new Error('A transcript entry is not text');
  }
}

async function readTag(body) {
  const repository = { readObject: async (id) => (id === 'tag' ? { type: 'tag', body } : { type: 'commit' }) };
  await parseTagSignature(await readSignedTag(repository, 'v1.0.0', 'tag'));
}

function archiveTarget(format) {
  const file = join(folder, `damaged.${format}`);
  const read = async (bytes) => {
    writeFileSync(file, bytes);
    await readArchive(file, 'sha1');
  };
  return [damagedBytes([sample(`sample.${format}`)], COUNT / 2), read];
}

const [inputs, parse] = TARGETS[name]();
const tally = { read: 0, refused: 0 };
for (const input of inputs) {
  let told;
  try {
    told = await parse(input);
    tally.read++;
  } catch (error) {
    if (!(error instanceof BridgeError))
      throw new Error(`Crashed on ${JSON.stringify(input).slice(0, 1500)}`, { cause: error });
    told = error.facts;
    tally.refused++;
  }
  if (JSON.stringify(told)?.includes(SECRET)) throw new Error(`Leaked in ${JSON.stringify(told)}`);
}
console.log(JSON.stringify(tally));

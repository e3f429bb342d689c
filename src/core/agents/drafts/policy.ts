// What a sandboxed job may ask for.
import { isAbsolute, join, relative } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import type { CodexMode } from '../../base/config/sections/codex.js';
import { MODEL_NAME } from '../../base/config/sections/jobs.js';
import { BridgeError } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import { countChars } from '../../base/text/code-points.js';
import { checkPrompt } from '../../jobs/input.js';
import { type Grant, grantFor, grantNamed, listGrants, permitWorkspace } from '../../workspace/grants.js';
import { compileProtection, type Protection } from '../../workspace/protection.js';
import { SECRET_BY_FOLDER } from '../../workspace/secret-names.js';
import { checkWrittenLimits, permit } from '../codex/policy.js';
import type { DraftMode } from './job.js';

export type DraftRequest = Record<'agent' | 'workspace' | 'title' | 'model' | 'effort', string | null> & {
  prompt: string;
  mode: DraftMode;
};

type Permit = { agent: string; workspace: string; askedWorkspace: string; maxRuntimeSeconds: number };

type Permitted = { workspace: string; grant: Grant };

const MAX_TITLE_CHARS = 120;

const GRANTED_MODE = { read: 'read-only', draft: 'workspace-write' } as const;

/** An effort reaches command lines and settings files, so it may not look like an option. */
const EFFORT = /^[a-z][\w-]{0,31}$/i;

/** The folders where sandboxed jobs may work: those that `bridge workspace add` lists, even while Codex is off. */
export function draftGrants(bridge: Bridge): Grant[] {
  return listGrants(bridge, 'codex');
}

export function permitDraft(bridge: Bridge, request: DraftRequest): Permit {
  const { jobs } = bridge.config;
  const agent = chooseAgent(jobs.agents, request.agent);
  const askedWorkspace = request.workspace ?? onlyWorkspace(draftGrants(bridge));
  const { workspace, grant } = permitNamed(bridge, askedWorkspace, GRANTED_MODE[request.mode], request.mode);
  checkPrompt(request.prompt, jobs.max_prompt_chars);
  checkWords(request);
  checkWrittenLimits(bridge, grant, { ...request, agent });
  return { agent, workspace, askedWorkspace, maxRuntimeSeconds: jobs.max_runtime_seconds };
}

/** A client may itself read the folders that it could have a job read. */
export function permitReading(bridge: Bridge, asked: string | null, mode: CodexMode = 'read-only'): Permitted {
  return permitNamed(bridge, asked ?? onlyWorkspace(draftGrants(bridge)), mode, 'read');
}

function permitNamed(bridge: Bridge, asked: string, mode: CodexMode, modeName: DraftMode): Permitted {
  return permitWorkspace(bridge, draftGrants(bridge), {
    asked: isAbsolute(asked) ? asked : (grantNamed(bridge, asked)?.path ?? asked),
    mode,
    modeName,
    action: 'job_options lists the workspaces. The owner adds one with `bridge workspace add DIR --write`.',
    outside: 'workspace is neither the name nor the absolute path of an existing folder that the owner allows.',
  });
}

export function permitByCodexPolicy(bridge: Bridge, request: DraftRequest): Permit {
  const askedWorkspace = request.workspace;
  if (askedWorkspace === null) {
    throw new BridgeError('invalid_argument', 'workspace is missing.', 'Pass a folder that codex_health lists.');
  }
  const { policy, workspace } = permit(bridge, {
    ...request,
    workspace: askedWorkspace,
    mode: GRANTED_MODE[request.mode],
  });
  checkWords(request);
  return { agent: 'codex', workspace, askedWorkspace, maxRuntimeSeconds: policy.max_runtime_seconds };
}

/** A copy's files are judged by their paths from its own top, so its top decides what the copy would hold. */
export function checkProtectionFits(bridge: Bridge, workspace: string, protection: Protection): void {
  const place = protection.paths.find((path) => isWithin(path, workspace));
  if (place) {
    const message = `${workspace} lies in the protected folder ${place}, so a copy of it would be empty.`;
    throw new BridgeError('policy_denied', message, 'The owner can move the project out of that folder.');
  }
  const top = grantFor(draftGrants(bridge), workspace)?.path ?? workspace;
  const isProtected = compileProtection(protection);
  const isExposed = (file: string): boolean =>
    isProtected(top, join(relative(top, workspace), file), false) && !isProtected(workspace, file, false);
  if (SECRET_BY_FOLDER.some(isExposed)) {
    const message = 'A copy cannot begin at that folder, since its name marks files in it as secret.';
    throw new BridgeError('policy_denied', message, `Use ${top}.`);
  }
}

function chooseAgent(chosen: string[], asked: string | null): string {
  const [first] = chosen;
  if (first === undefined) {
    const action = 'The owner can run `bridge agents add NAME`.';
    throw new BridgeError('not_configured', 'The owner has chosen no agent for sandboxed jobs.', action);
  }
  if (asked === null || chosen.includes(asked)) return asked ?? first;
  const action = `Use ${chosen.join(' or ')}. The owner adds others with \`bridge agents add NAME\`.`;
  throw new BridgeError('policy_denied', 'The owner has not chosen that agent.', action);
}

function onlyWorkspace([grant, ...others]: Grant[]): string {
  if (!grant) {
    const action = 'The owner can add one with `bridge workspace add DIR --write`.';
    throw new BridgeError('not_configured', 'No workspace is configured.', action);
  }
  if (others.length === 0) return grant.path;
  throw new BridgeError('invalid_argument', 'workspace is missing.', 'Pass one that job_options lists.');
}

function checkWords({ title, model, effort }: DraftRequest): void {
  if (title !== null && (countChars(title) > MAX_TITLE_CHARS || /[\p{Cc}\p{Cs}]/u.test(title))) {
    const action = `Use one line of at most ${MAX_TITLE_CHARS} characters.`;
    throw new BridgeError('invalid_argument', 'title is too long, or holds a control character.', action);
  }
  if (model !== null && !MODEL_NAME.test(model)) {
    throw new BridgeError('invalid_argument', 'model is not the name of a model.', 'Pass one that job_options lists.');
  }
  if (effort !== null && !EFFORT.test(effort)) {
    throw new BridgeError('invalid_argument', 'effort is not one word.', 'Pass one such as low or high.');
  }
}

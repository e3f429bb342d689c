import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import { configuredPath } from '../../base/config/load.js';
import { BridgeError } from '../../base/errors.js';
import { digString } from '../../base/text/json.js';
import { requireProgram } from '../../os/find.js';
import type { DraftPlanner } from '../draft-agent.js';
import { installationOf, shareFrom, shareSkills } from '../draft-shares.js';
import type { AccessSource, ClaudePlan } from './plan.js';
import { checkKey, type OwnerSettings, readOwnerSettings, readProvider } from './provider.js';

/** Claude Code turns each into the newest model of that family, or into the one that the owner's variables name. */
const ALIASES = ['sonnet', 'opus', 'haiku'];

/** Claude Code would ignore any other, and the job would name an effort that it did not use. */
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

const TUNING = [
  /^(ANTHROPIC_(DEFAULT_[A-Z]+|SMALL_FAST)|CLAUDE_CODE_SUBAGENT)_MODEL$/,
  /^(CLAUDE_CODE_MAX_(RETRIES|OUTPUT_TOKENS|CONTEXT_TOKENS)|MAX_THINKING_TOKENS)$/,
  /^(API|BASH_DEFAULT|BASH_MAX)_TIMEOUT_MS$/,
  /^(DISABLE_PROMPT_CACHING|CLAUDE_CODE_DISABLE_(EXPERIMENTAL_BETAS|NONSTREAMING_FALLBACK))$/,
];

export const planner: DraftPlanner<ClaudePlan> = {
  programKey: ['claude', 'binary'],
  product: { key: 'claude', title: 'Claude Code', upgrade: 'claude update' },
  keyFile: { setting: ['claude', 'api_key_file'], check: (key) => checkKey(key, 'The input') },
  locate({ home, config }) {
    const action = 'Install it with `npm install -g @anthropic-ai/claude-code`, or set claude.binary.';
    return requireProgram(home, config.claude.binary, 'Claude Code', action);
  },

  async models(_program, bridge) {
    const usual = usualModel(readySettings(sourceOf(bridge)));
    return [...new Set([...(usual ? [usual] : []), ...ALIASES])];
  },

  async plan(found, choice, bridge) {
    const [program, source] = [realpathSync(found), sourceOf(bridge)];
    const owner = readySettings(source);
    if (choice.effort && !EFFORTS.includes(choice.effort)) {
      const message = `Claude Code has no effort named ${choice.effort}.`;
      throw new BridgeError('invalid_argument', message, `Use one of ${EFFORTS.join(', ')}.`);
    }
    const usualEffort = owner.env.CLAUDE_CODE_EFFORT_LEVEL || owner.settings.effortLevel;
    const tuning = Object.entries(owner.env).filter(([name]) => TUNING.some((pattern) => pattern.test(name)));
    return {
      program,
      model: choice.model ?? usualModel(owner),
      effort: choice.effort ?? EFFORTS.find((effort) => effort === usualEffort) ?? null,
      installation: [installationOf(program)],
      shares: [
        ...shareFrom(ownersFolder(), ['CLAUDE.md'], '.claude'),
        ...['rules', 'skills', 'agents'].flatMap((name) => shareSkills(join(ownersFolder(), name), `.claude/${name}`)),
      ],
      source,
      tuning: Object.fromEntries(tuning),
    };
  },
};

function ownersFolder(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}

function sourceOf({ home, config }: Bridge): AccessSource {
  const keyFile = config.claude.api_key_file ? configuredPath(home, config.claude.api_key_file) : null;
  return { settingsFile: join(ownersFolder(), 'settings.json'), keyFile };
}

/** Throws if the relay would have no key to add. */
function readySettings(source: AccessSource): OwnerSettings {
  readProvider(source);
  return readOwnerSettings(source);
}

function usualModel({ settings, env }: OwnerSettings): string | null {
  return env.ANTHROPIC_MODEL || digString(settings, 'model') || null;
}

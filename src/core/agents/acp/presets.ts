// The ACP agents that need only be named. Each keeps a settings.json and a .env in a folder of the owner's home.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ModelApi } from '../../base/config/sections/jobs.js';
import { expandTilde } from '../../base/home.js';
import type { JsonObject } from '../../base/text/json.js';
import type { Environment } from '../../os/environment.js';
import { ATTACHMENTS_TARGET } from '../draft-attachments.js';

export type Preset = {
  title: string;
  npmPackage: string;
  args: string[];
  /** One in which it asks, and has no model judge its actions. */
  mode: string;
  /** Its folder in a home, and the variable that names another place for that folder or for its parent. */
  folder: { name: string; variable: string; below?: true };
  instructions: string;
  /** The values of `security.auth.selectedType` that can be relayed. Without one, the first that has a key counts. */
  logins: Record<string, ModelApi>;
  /** Follows the advice to put a key in its .env. */
  keyAdvice: string;
  /** It chooses a model itself if none is named, and these are its words for kinds of model. */
  aliases?: string[];
  /** A variable that names the model, besides the API's usual one. */
  modelVariable?: string;
  /** It lists models, each with its address and key, under `modelProviders`. */
  listsProviders?: true;
  /** A variable that names settings which win over a workspace's own. Those may name another model and address. */
  overridesVariable?: string;
  /** The key in `model` of its settings that holds a reasoning effort. */
  effortKey?: string;
  variables: Environment;
  settings: JsonObject;
};

const UNATTENDED = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  // On a terminal, a command that asks a question would wait for an answer until it timed out.
  tools: { shell: { enableInteractiveShell: false } },
};

export const PRESETS: Record<string, Preset> = {
  gemini: {
    title: 'Gemini CLI',
    npmPackage: '@google/gemini-cli',
    // Its file tools refuse every folder that it was not told of.
    args: ['--acp', '--include-directories', ATTACHMENTS_TARGET],
    mode: 'default',
    folder: { name: '.gemini', variable: 'GEMINI_CLI_HOME', below: true },
    instructions: 'GEMINI.md',
    logins: { 'gemini-api-key': 'gemini', gateway: 'gemini' },
    keyAdvice: 'A key that you typed into Gemini CLI is in a store of its own, which the bridge does not read.',
    aliases: ['auto', 'pro', 'flash', 'flash-lite'],
    variables: {
      // Otherwise it ignores the project's instructions and skills.
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      // Otherwise it starts a second copy of itself, only to raise its limit on memory.
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GEMINI_SANDBOX: 'false',
      METADATA_SERVER_DETECTION: 'none',
    },
    settings: UNATTENDED,
  },
  qwen: {
    title: 'Qwen Code',
    npmPackage: '@qwen-code/qwen-code',
    args: ['--acp'],
    mode: 'default',
    folder: { name: '.qwen', variable: 'QWEN_HOME' },
    instructions: 'QWEN.md',
    logins: { openai: 'openai', 'openai-responses': 'openai', anthropic: 'anthropic', gemini: 'gemini' },
    keyAdvice: 'Or run `qwen`, and choose a provider with /auth.',
    modelVariable: 'QWEN_MODEL',
    listsProviders: true,
    overridesVariable: 'QWEN_CODE_SYSTEM_SETTINGS_PATH',
    effortKey: 'reasoningEffort',
    variables: { QWEN_SANDBOX: 'false', QWEN_CODE_NO_RELAUNCH: 'true' },
    settings: {
      ...UNATTENDED,
      // Each of these calls the model, for something that would be thrown away with the private home.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      ui: { enableFollowupSuggestions: false },
    },
  },
};

/** The folder that holds the owner's settings for it. */
export function folderOf({ folder: { name, variable, below } }: Preset): string {
  const moved = process.env[variable];
  return moved ? resolve(expandTilde(moved), below ? name : '') : join(homedir(), name);
}

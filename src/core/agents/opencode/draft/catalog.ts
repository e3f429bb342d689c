// The models that the owner's OpenCode offers, with the address of each.
import { tmpdir } from 'node:os';
import { BridgeError } from '../../../base/errors.js';
import { digList, digString, parseJson } from '../../../base/text/json.js';
import { MIB } from '../../../base/text/sizes.js';
import { inheritedEnvironment } from '../../../os/environment.js';
import { runProgram } from '../../../os/run.js';
import type { Major } from '../job.js';

/** By `provider/model`. */
export type Catalog = Map<string, string | null>;

/** Version 1 gives no address where the provider's library has one built in. */
const LIBRARY_URLS: Record<string, string> = {
  '@ai-sdk/anthropic': 'https://api.anthropic.com/v1',
  '@ai-sdk/cerebras': 'https://api.cerebras.ai/v1',
  '@ai-sdk/google': 'https://generativelanguage.googleapis.com/v1beta',
  '@ai-sdk/groq': 'https://api.groq.com/openai/v1',
  '@ai-sdk/mistral': 'https://api.mistral.ai/v1',
  '@ai-sdk/openai': 'https://api.openai.com/v1',
  '@ai-sdk/togetherai': 'https://api.together.xyz/v1',
  '@ai-sdk/xai': 'https://api.x.ai/v1',
};

export async function readCatalog(program: string, major: Major): Promise<Catalog> {
  const args = major === 1 ? ['models', '--verbose'] : ['api', '--standalone', 'GET', '/api/model'];
  const text = await askOpenCode(program, args);
  // Version 1 prints each model's name, and then the model as indented JSON.
  const models = major === 1 ? (text.match(/^\{$.*?^\}$/gms) ?? []).map(parseJson) : digList(parseJson(text), 'data');
  const entries = models.map((model): [string, string | null] => [
    `${digString(model, 'providerID')}/${digString(model, 'id')}`,
    digString(model, 'settings', 'baseURL') ||
      digString(model, 'api', 'url') ||
      LIBRARY_URLS[digString(model, 'api', 'npm') ?? ''] ||
      null,
  ]);
  return new Map(entries);
}

export async function askOpenCode(program: string, args: string[]): Promise<string> {
  const env = { ...inheritedEnvironment(), PWD: tmpdir(), OPENCODE_DISABLE_PROJECT_CONFIG: '1' };
  const options = { env, cwd: tmpdir(), timeoutMs: 60_000, maxBytes: 32 * MIB };
  const { exitCode, stdout } = await runProgram(program, args, options);
  if (exitCode === 0) return stdout.toString();
  const message = `\`opencode ${args.join(' ')}\` exited with code ${exitCode}.`;
  throw new BridgeError('agent_error', message, 'Run it by hand to see why.');
}

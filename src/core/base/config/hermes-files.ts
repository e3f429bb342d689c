import { dirname, join, resolve } from 'node:path';
import { expandTilde, type Home } from '../home.js';
import { configuredPath } from './load.js';
import type { Config } from './schema.js';

export type HermesFiles = { env: string; config: string };

/** Where Hermes keeps its `.env` and `config.yaml`. Neither has to exist. */
export function hermesFiles(home: Home, config: Config): HermesFiles {
  const env = config.hermes_env ? configuredPath(home, config.hermes_env) : join(hermesRoot(), '.env');
  return {
    env,
    config: config.hermes_config ? configuredPath(home, config.hermes_config) : join(dirname(env), 'config.yaml'),
  };
}

export function hermesRoot(): string {
  return resolve(expandTilde(process.env.HERMES_HOME || '~/.hermes'));
}

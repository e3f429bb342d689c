// Which calls the owner's settings let through.
import type { Config } from '../../core/base/config/schema.js';
import { OPERATOR_LEVELS, OWNER_ACKNOWLEDGEMENT } from '../../core/base/config/sections/operator.js';
import { BridgeError } from '../../core/base/errors.js';

export type Settings = Config['operator'];
export type Level = Settings['level'];
export type Switch = keyof Settings['switches'];

export type Requirement = { level: Level; switch?: Switch };

/** The level at which each switch starts to work. */
const SWITCH_LEVELS: Record<Switch, Level> = {
  write: 'workspace',
  memory_write: 'skills',
  session_search: 'read_only',
  safe_command: 'read_only',
  terminal: 'owner',
};

/** Why the settings do not meet the requirement; undefined if they do. */
export function refusalOf(settings: Settings, { level, switch: name }: Requirement): BridgeError | undefined {
  const refuse = (problem: string, setting: string): BridgeError =>
    new BridgeError('policy_denied', problem, `The owner can set operator.${setting} in the bridge's config.`);
  if (name && !settings.switches[name]) return refuse(`The ${name} switch is off.`, `switches.${name} to true`);
  if (level === 'read_only') return undefined;
  if (!settings.enabled) return refuse('The operator tools are read-only.', 'enabled to true');
  if (OPERATOR_LEVELS.indexOf(settings.level) < OPERATOR_LEVELS.indexOf(level)) {
    return refuse(`This needs the ${level} level, and the level is ${settings.level}.`, `level to ${level}`);
  }
  if (level === 'owner' && settings.owner_ack !== OWNER_ACKNOWLEDGEMENT) {
    return refuse('The owner level has not been acknowledged.', 'owner_ack as docs/operator.md says');
  }
  return undefined;
}

export function reaches(settings: Settings, level: Level): boolean {
  return refusalOf(settings, { level }) === undefined;
}

/** Requires the owner level for one call of a lower-level tool, when that call is as risky as running code. */
export function requireOwner(settings: Settings, subject: string): void {
  const refusal = refusalOf(settings, { level: 'owner' });
  if (!refusal) return;
  const message = `${subject} could run code, redirect secrets or lift a safeguard. ${refusal.message}`;
  throw new BridgeError('policy_denied', message, refusal.action);
}

/** Warnings about a level or switches that are set but have no effect. */
export function ineffectiveSettings(settings: Settings): string[] {
  const switches = (Object.keys(SWITCH_LEVELS) as Switch[])
    .filter((name) => settings.switches[name] && !reaches(settings, SWITCH_LEVELS[name]))
    .map((name) => `The ${name} switch has no effect below the ${SWITCH_LEVELS[name]} level.`);
  const refusal = refusalOf(settings, { level: settings.level });
  return refusal ? [`The level ${settings.level} is not in force. ${refusal.message}`, ...switches] : switches;
}

import { toBridgeError } from './errors.js';

/** One line of `bridge doctor`. Every feature reports its health in these. */
export type Check = {
  name: string;
  status: 'PASS' | 'WARN' | 'FAIL' | 'UNSUPPORTED';
  detail: string;
  /** What mends it: a command, where there is one. */
  fix?: string;
  /** Set where the settings are in order, and a program has yet to be started with them. */
  awaits_start?: true;
  /** Set where `doctor --fix` can mend it with no risk. `summary` is shown before `apply` runs. */
  repair?: { summary: string; apply(): void | Promise<void> };
};

/** A probe passes by returning what it found, returns a finding of its own, or throws the error that explains. */
export async function check(name: string, probe: () => Promise<Finding> | Finding): Promise<Check> {
  try {
    const found = await probe();
    return typeof found === 'string' ? { name, status: 'PASS', detail: found } : { name, ...found };
  } catch (cause) {
    const { code, message, action } = toBridgeError(cause);
    return { name, status: code === 'not_configured' ? 'WARN' : 'FAIL', detail: message, fix: action };
  }
}

export function noneFailed(checks: Check[]): boolean {
  return checks.every(({ status }) => status !== 'FAIL');
}

export type Problem = Omit<Check, 'name'>;

export type Finding = string | Problem;

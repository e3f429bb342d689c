import { toBridgeError } from './errors.js';

/** One line of `bridge doctor`. Every feature reports its health in these. */
export type Check = {
  name: string;
  status: 'PASS' | 'WARN' | 'FAIL' | 'UNSUPPORTED';
  detail: string;
  /** How to fix it: a command, where there is one. */
  fix?: string;
  /** Set if the settings are right, and all that is missing is to start the program that uses them. */
  awaits_start?: true;
  /** Set where `doctor --fix` can mend it with no risk. `summary` is shown before `apply` runs. */
  repair?: { summary: string; apply(): void | Promise<void> };
};

/** Runs one check. `probe` returns a string to pass, returns a finding with another status, or throws to fail. */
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

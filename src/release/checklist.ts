import { BridgeError } from '../core/base/errors.js';

export const STEP_NAMES = ['tag', 'signer', 'checksums', 'source', 'provenance', 'binding'] as const;

export type StepName = (typeof STEP_NAMES)[number];

export type Step = {
  name: StepName;
  status: 'pass' | 'warn' | 'fail' | 'skipped';
  evidence: string[];
  warnings: string[];
  problem: string | null;
};

/** How a step reports notes, warnings or that it was skipped. To fail, a step throws. */
export type Findings = {
  note: (text: string) => void;
  warn: (text: string, code?: 'evidence_broken' | 'signer_untrusted') => void;
  skip: (reason: string) => void;
};

/** Collects the results of the steps of one verification. A step that is never run counts as skipped. */
export class Checklist {
  private readonly done = new Map<StepName, Step>();

  constructor(private readonly strict: boolean) {}

  async run<Result>(name: StepName, check: (findings: Findings) => Promise<Result>): Promise<Result> {
    const step: Step = { name, status: 'pass', evidence: [], warnings: [], problem: null };
    this.done.set(name, step);
    let refusal: BridgeError | undefined;
    try {
      const result = await check({
        note: (text) => step.evidence.push(text),
        warn: (text, code = 'evidence_broken') => {
          step.status = 'warn';
          step.warnings.push(text);
          refusal ??= new BridgeError(
            code,
            `--strict allows no warning: ${text}`,
            'Judge it, and drop --strict if it is acceptable.',
          );
        },
        skip: (reason) => {
          if (step.status === 'pass') step.status = 'skipped';
          step.evidence.push(reason);
        },
      });
      if (this.strict && refusal) throw refusal;
      return result;
    } catch (error) {
      step.status = 'fail';
      if (error instanceof BridgeError) step.problem = error.message;
      throw error;
    }
  }

  /** Every step in order. Those that did not run are marked skipped, with `reason`. */
  steps(reason: string): Step[] {
    return STEP_NAMES.map(
      (name) => this.done.get(name) ?? { name, status: 'skipped', evidence: [reason], warnings: [], problem: null },
    );
  }
}

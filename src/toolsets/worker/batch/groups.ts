import { steadyNow } from '../../../core/base/clock.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import { readText } from '../../../core/jobs/texts.js';
import type { Ask, Question, Reply } from '../hermes/conversation.js';
import type { BatchJob } from '../job.js';
import type { Outages } from '../outages.js';
import { SELF_TEST } from '../tasks.js';
import { type Outcome, readAnswers } from './answers.js';
import { type PendingItem, pendingItems, settleItem } from './items.js';
import { batchInstructions, groupInput } from './prompt.js';
import { compileSchema, type Validator } from './schema.js';

type Attempt = { item: PendingItem; outcome: Outcome };

/** This many failures in a row mean that the model cannot do the work, and going on would fail every item that is left. */
const MAX_FAILED_CALLS = 10;
const SELF_TEST_TOOLS = 2;

/** Sends a batch's pending items to one Hermes in groups, with a new conversation for each group. */
export class Groups {
  private readonly instructions: string;
  private readonly validate: Validator;
  private pace = { since: steadyNow(), settled: 0 };
  private failedCalls = 0;

  constructor(
    private readonly run: Supervision<BatchJob>,
    private readonly ask: Ask,
    private readonly outages: Outages,
    private readonly stop: AbortSignal,
  ) {
    const { spec, id } = run.job;
    this.instructions = batchInstructions(spec, readText(run.runtime, id, 'prompt'));
    this.validate = compileSchema(spec.task.schemaName, spec.task.schema);
  }

  async answerAll(): Promise<void> {
    for (let afterId = 0; ; ) {
      const group = pendingItems(this.run.runtime, this.run.job, afterId);
      const last = group.at(-1);
      if (!last) return;
      const attempts = await this.attempt(group);
      this.settle(attempts.filter(({ outcome }) => outcome.answer));
      for (const { item, outcome } of attempts) {
        if (outcome.error) this.settle(await this.attempt([item], outcome.error));
      }
      afterId = last.id;
    }
  }

  private async attempt(items: PendingItem[], earlierProblem?: string): Promise<Attempt[]> {
    const outcomes = await this.askAbout(items, earlierProblem);
    return items.map((item, index) => ({ item, outcome: outcomes[index] as Outcome }));
  }

  private async askAbout(items: PendingItem[], earlierProblem?: string): Promise<Outcome[]> {
    const { task, callTimeoutSeconds } = this.run.job.spec;
    const toolsUsed = new Set<unknown>();
    const { output, error } = await this.askPatiently({
      input: groupInput(items, earlierProblem),
      instructions: this.instructions,
      timeoutMs: callTimeoutSeconds * 1000,
      onEvent: (event) => event.event === 'tool.completed' && !event.error && toolsUsed.add(event.tool),
    });
    this.failedCalls = error === undefined ? 0 : this.failedCalls + 1;
    if (this.failedCalls === MAX_FAILED_CALLS) {
      const message = `${MAX_FAILED_CALLS} model calls in a row failed. ${error}`;
      throw new BridgeError('unavailable', message, 'The owner can run `bridge doctor`.');
    }
    if (error !== undefined) return items.map(() => ({ error }));
    // The self-test goes by the calls that Hermes saw, not by those that the model claims.
    if (task.type === SELF_TEST && toolsUsed.size < SELF_TEST_TOOLS) {
      return items.map(() => ({ error: `The model used ${toolsUsed.size} tools, and the test needs two.` }));
    }
    return readAnswers(output, items.length, this.validate);
  }

  /**
   * A conversation that fails after it had to wait for the server is no verdict on its items. They are asked about
   * again for as long as the server is down, and once more after that, in case they are what brings it down.
   */
  private async askPatiently(question: Question): Promise<Reply> {
    const { outages, run } = this;
    for (let spareTries = 1; ; ) {
      await outages.pause(this.stop);
      const waits = outages.waits;
      const reply = await this.ask(question);
      if (outages.waits === waits) return reply;
      this.pace = { since: steadyNow(), settled: 0 };
      if (reply.error === undefined || (!run.job.report.modelDown && spareTries-- === 0)) return reply;
    }
  }

  /** Stores the items and the counts in one transaction, so that they still agree after a crash. */
  private settle(attempts: Attempt[]): void {
    if (attempts.length === 0) return;
    const { runtime, job } = this.run;
    this.pace.settled += attempts.length;
    runtime.db.transaction(() => {
      for (const { item, outcome } of attempts) {
        const count = outcome.answer ? 'processed' : 'failed';
        if (settleItem(runtime, job, item, outcome)) job.report[count] = (job.report[count] ?? 0) + 1;
      }
      job.report.secondsPerRecord = (steadyNow() - this.pace.since) / this.pace.settled;
      this.run.save();
    });
  }
}

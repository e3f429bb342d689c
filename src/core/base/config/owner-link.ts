import type { Config } from './schema.js';

/** A job's address on the owner's page. Undefined without `ui.origin`, since a link to loopback fails on a phone. */
export function jobLink({ origin }: Pick<Config['ui'], 'origin'>, jobId: string): string | undefined {
  return origin && `${origin}/jobs/${jobId}`;
}

/** The same, but only if the owner can approve and apply there. Otherwise that takes a terminal. */
export function decisionLink(ui: Config['ui'], jobId: string): string | undefined {
  return ui.allow_approvals ? jobLink(ui, jobId) : undefined;
}

/** The page's list of waiting requests, if the owner can approve there. */
export function approvalsLink({ origin, allow_approvals }: Config['ui']): string | undefined {
  return origin && allow_approvals ? `${origin}/` : undefined;
}

/** What a client can do when no more jobs may wait for approval. */
export function fullInboxAdvice(ui: Config['ui']): string {
  const link = approvalsLink(ui);
  return `Ask the owner to ${link ? `answer at ${link}` : 'run `bridge approvals`'}, or cancel some.`;
}

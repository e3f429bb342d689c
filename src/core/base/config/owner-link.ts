import type { Config } from './schema.js';

/** A job's address on the owner's page. Undefined without `ui.origin`, since a link to loopback fails on a phone. */
export function jobLink({ origin }: Pick<Config['ui'], 'origin'>, jobId: string): string | undefined {
  return origin && `${origin}/jobs/${jobId}`;
}

/** The same, but only if the owner can approve and apply there. Otherwise that takes a terminal. */
export function decisionLink(ui: Config['ui'], jobId: string): string | undefined {
  return ui.allow_approvals ? jobLink(ui, jobId) : undefined;
}

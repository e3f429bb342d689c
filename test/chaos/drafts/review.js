// The diff that the owner reads, held against what the agent says that it found and left.
import { read } from '../client.js';
import { patched } from './merge.js';
import { changedPaths, describeChanges } from './tree.js';

/** Gives the merge `base`, the tree that the diff makes of it, and their differing `paths`. Undefined without a diff. */
export async function readReview(world, { name, turns }, job, result) {
  const { witness, report, decoys } = world;
  const { job_id: id, changes, warnings = [] } = result;
  const { ended } = witness.viewsOf(job.tag);
  const fail = (fault, evidence) => report.violation(name, fault, { ...evidence, result });
  if (job.args.mode === 'read') return undefined;
  if (!changes) {
    const admitted = warnings.find(({ code }) => code === 'changes_not_recorded');
    if (admitted) report.count('unrecorded', admitted.message);
    else if (ended) fail('has no diff, and does not say why');
    return undefined;
  }

  const { text: patch } = await read(world, job.random, 'job_get', { job_id: id, view: 'diff' });
  decoys.search(patch ?? '', job.tag, 'the diff');
  const writers = turns.filter(({ args }) => args.mode === 'draft');
  const base = writers.map(({ tag }) => witness.viewsOf(tag).began).find(Boolean) ?? new Map();
  const draft = patch ? patched(base, patch) : base;
  if (!draft) return fail('has a diff that does not fit its base', { patch, base: [...base] });

  // A killed `sed` can leave a file of its own, which the diff rightly has and the agent does not list.
  const wrong = ended ? changedPaths(ended, draft).filter((path) => !path.startsWith('sed')) : [];
  if (wrong.length > 0)
    fail("has a diff that is not the agent's work", { changes: describeChanges(ended, draft, wrong) });
  const paths = changedPaths(base, draft);
  return paths.length > 0 ? { base, draft, paths } : undefined;
}

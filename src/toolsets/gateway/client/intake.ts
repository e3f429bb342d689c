// Storing a submission, before anything is sent.
import { randomUUID } from 'node:crypto';
import { BridgeError } from '../../../core/base/errors.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { type Entry, type Scope, scopeKey } from './entry.js';
import { firstFacts, type Inbox } from './inbox.js';

export type Request = { conversation: string; requestKey: string; prompt: string; artifactIds: string[] };

/** Returns the operation's id. A retried request gets the id of its first submission. */
export function storeSubmission(inbox: Inbox, scope: Scope, request: Request, maxPending: number): string {
  const { conversation, requestKey, prompt, artifactIds } = request;
  const owner = scopeKey(scope);
  const fingerprintFor = (id: string): string => sha256(JSON.stringify([id, prompt, artifactIds]));
  const [first] = inbox.select('scope = ? AND conversation = ? AND request_key = ?', owner, conversation, requestKey);
  if (first) return replayOf(first, fingerprintFor(first.id));

  if (inbox.countUnderWay() >= maxPending) {
    const action = 'Wait for some to finish, or cancel them; gateway_list shows them.';
    throw new BridgeError('busy', `${maxPending} operations are unfinished on this laptop.`, action);
  }
  for (const artifact of artifactIds) {
    if (inbox.db.count('SELECT count(*) FROM uploads WHERE id = ? AND scope = ?', artifact, owner) > 0) continue;
    const message = 'One of artifact_ids was not uploaded from here, or has expired.';
    throw new BridgeError('not_found', message, 'Upload the file with gateway_upload_artifact.');
  }

  const id = randomUUID();
  const [earlier] = inbox.select('scope = ? AND conversation = ? LIMIT 1', owner, conversation);
  inbox.db.transaction(() => {
    inbox.db.run(
      `INSERT INTO entries (id, scope, thread, conversation, request_key, fingerprint, flow_id, artifact_ids, facts)
       VALUES (@id, @owner, @thread, @conversation, @requestKey, @fingerprint, @flow, @artifacts, @facts)`,
      {
        id,
        owner,
        conversation,
        requestKey,
        // A remote client's thread is not in this machine's Codex.
        thread: scope.client === null ? scope.thread : null,
        fingerprint: fingerprintFor(id),
        // Random, so that neither a thread's id nor a conversation's name leaves the laptop.
        flow: earlier?.flow_id ?? randomUUID(),
        artifacts: JSON.stringify(artifactIds),
        facts: JSON.stringify(firstFacts()),
      },
    );
    inbox.putPayload('prompt', id, prompt, null);
  });
  inbox.changes.fire();
  return id;
}

function replayOf(first: Entry, fingerprint: string): string {
  if (first.fingerprint === fingerprint) return first.id;
  const action = 'Repeat the first call exactly to retry it, or use a new request_id for new work.';
  throw new BridgeError('conflict', 'This request was already made with other input.', action);
}

// One run's server-sent events. Before 0.22 they are a queue that is read once; later, every reader gets all of them.
import { signal } from '../loopback.js';

export class EventStream {
  /** Whether a reader now gets a 404. */
  gone = false;
  attached = signal();
  #backlog = [];
  #readers = new Set();
  #closed = false;

  constructor(replays) {
    this.replays = replays;
  }

  push(event) {
    const seq = this.#backlog.length;
    const frame = this.replays
      ? `id: ${seq}\ndata: ${JSON.stringify({ ...event, seq })}\n\n`
      : `data: ${JSON.stringify(event)}\n\n`;
    const readers = [...this.#readers].slice(0, this.replays ? undefined : 1);
    if (this.replays || readers.length === 0) this.#backlog.push(frame);
    for (const reader of readers) reader.write(frame);
  }

  attach(response, lastSeq = -1) {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const frames = this.replays ? [': open\n\n', ...this.#backlog.slice(lastSeq + 1)] : this.#backlog.splice(0);
    for (const frame of frames) response.write(frame);
    this.#readers.add(response);
    response.once('close', () => this.#detach(response));
    if (this.#closed) this.close();
    this.attached.fire();
  }

  close() {
    this.#closed = true;
    for (const reader of this.#readers) {
      this.#detach(reader);
      reader.end(': stream closed\n\n');
    }
  }

  /** Cuts the readers' connections, after what was written has reached them. Says whether there were any. */
  drop() {
    const hadReaders = this.#readers.size > 0;
    this.gone ||= !this.replays;
    for (const reader of this.#readers) {
      this.#detach(reader);
      reader.socket?.destroySoon();
    }
    return hadReaders;
  }

  discard() {
    this.drop();
    this.gone = true;
  }

  #detach(reader) {
    this.#readers.delete(reader);
    this.gone ||= !this.replays;
  }
}

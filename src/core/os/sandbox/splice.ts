import type { Duplex } from 'node:stream';

/** Joins two connections. Either side may finish sending and go on reading. A broken one takes the other along. */
export function splice(one: Duplex, other: Duplex): void {
  pass(one, other);
  pass(other, one);
}

function pass(from: Duplex, to: Duplex): void {
  from.on('error', () => to.destroy());
  from.on('close', () => to.end(() => to.destroy()));
  from.pipe(to);
}

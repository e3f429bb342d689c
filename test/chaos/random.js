import { createHash } from 'node:crypto';

/** The same `name` gives the same choices. Each actor has its own, so that their timing cannot change each other's. */
export function randomFor(...name) {
  let count = 0;
  const next = () => createHash('sha256').update(`${name}:${count++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  return {
    between,
    pick,
    shuffled: (items) =>
      items
        .map((item) => ({ item, place: next() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
    chance: (share) => next() < share,
    /** One of the keys, as likely as its weight. */
    weighted: (weights) => pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key))),
  };
}

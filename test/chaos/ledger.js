// What really happened, as the agents, their models and the owner saw it. It lies on another disk than the bridge's.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';

export function openLedger(file, { model, decoys }) {
  writeFileSync(file, '');
  const note = (event, tag) => appendFileSync(file, `${event} ${tag}\n`);
  let read = 0;

  /** Notes the model's new requests as `RUN` or `SAY`, and lets go of them: all of them would fill the memory. */
  function readOn() {
    for (; read < model.requests.length; read++) {
      const { step, text } = model.requests[read];
      model.requests[read] = undefined;
      const tag = [...text.matchAll(/SAY:(task-\d+-)/g)].at(-1)?.[1];
      if (tag) note(step, tag);
      decoys.search(text, tag ?? 'a job', 'the model');
    }
  }

  return {
    file,
    note,
    readOn,
    /** Each tag's events, in order. */
    byTag() {
      readOn();
      const events = new Map();
      for (const line of readFileSync(file, 'utf8').split('\n')) {
        const [event, tag] = line.split(' ');
        events.set(tag, [...(events.get(tag) ?? []), event]);
      }
      return events;
    },
  };
}

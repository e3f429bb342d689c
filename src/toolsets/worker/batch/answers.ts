// Finds each item's answer in what the model wrote.
import { dig, isObject, type JsonObject, parseJson } from '../../../core/base/text/json.js';
import type { Validator } from './schema.js';

export type Outcome = { answer: JsonObject; error?: undefined } | { answer?: undefined; error: string };

const MAX_ANSWER_CHARS = 16_000;

/** One outcome for each of the `count` items that were sent, in their order. */
export function readAnswers(output: string, count: number, validate: Validator): Outcome[] {
  const forAll = (error: string): Outcome[] => Array.from({ length: count }, () => ({ error }));
  const results = findResults(output)?.filter(isObject);
  if (!results) return forAll('The reply holds no JSON object with a "results" list.');
  // A model that counts from 1 would give each item its neighbour's answer.
  if (results.some((result) => indexOf(result) >= count))
    return forAll('The reply has a source_index that was not sent.');
  return Array.from({ length: count }, (_, index) => {
    const [result, ...others] = results.filter((candidate) => indexOf(candidate) === index);
    if (!result) return { error: "The reply has no result with this record's source_index." };
    if (others.length > 0) return { error: 'The reply has several results for this record.' };
    const { source_index: _index, ...answer } = result;
    const problem = isTooLong(answer) ? `it has more than ${MAX_ANSWER_CHARS} characters` : validate(answer);
    return problem ? { error: `The answer is invalid: ${problem}.` } : { answer };
  });
}

/** Also measures the answer indented, as a page of results shows it, where each list element takes a line. */
function isTooLong(answer: JsonObject): boolean {
  return [0, 2].some((indent) => JSON.stringify([[[answer]]], null, indent).length > MAX_ANSWER_CHARS);
}

function indexOf({ source_index: index }: JsonObject): number {
  return typeof index === 'number' ? index : Number.parseFloat(String(index));
}

/** Models wrap their JSON in tags, fences or prose, and some think aloud first. */
function findResults(output: string): unknown[] | undefined {
  const text = output.replace(/^\s*<think>.*?<\/think>/s, '');
  const candidates = [
    text.split('<json>')[1]?.split('</json>')[0] ?? '',
    ...text.split('```').map(outermostObject),
    outermostObject(text),
    outermostObject(text.slice(Math.max(0, text.search(/\{\s*"results"/)))),
  ];
  return candidates.map((candidate) => dig(parseJson(candidate), 'results')).find(Array.isArray);
}

function outermostObject(text: string): string {
  return text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
}

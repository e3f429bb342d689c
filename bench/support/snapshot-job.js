// Records a workspace around ten edits, as a supervisor would, and prints the cost.
import { appendFileSync } from 'node:fs';
import { locateHome } from '../../src/core/base/home.js';
import { recordAfter, recordBefore } from '../../src/core/workspace/changes/record.js';
import { PROTECTED_NAMES } from '../../src/core/workspace/secret-names.js';
import { memoryMb } from './measure.js';

const [home, id, workspace] = process.argv.slice(2);
const start = performance.now();
await recordBefore(locateHome(home), id, workspace);
const middle = performance.now();
for (let n = 0; n < 10; n++) appendFileSync(`${workspace}/${n}/0.txt`, `${id}\n`);
const { changed } = await recordAfter(locateHome(home), id, { names: PROTECTED_NAMES, paths: [] });
if (changed !== 10) throw new Error(`Expected 10 changes, found ${changed}`);
const times = { beforeMs: middle - start, afterMs: performance.now() - middle };
console.log(JSON.stringify({ ...times, peakMb: memoryMb('self', 'VmHWM') }));

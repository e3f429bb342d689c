// The detached process that posts one notice: `poster.js HOME`, with the notice as JSON on stdin.
import { json } from 'node:stream/consumers';
import { loadConfig } from './core/base/config/load.js';
import { locateHome } from './core/base/home.js';
import type { Push } from './core/jobs/notice.js';
import { postNotice } from './core/jobs/ntfy.js';

const home = locateHome(process.argv[2]);
const { url, timeout_seconds } = loadConfig(home).config.notify;
if (url) await postNotice(home, url, (await json(process.stdin)) as Push, timeout_seconds);

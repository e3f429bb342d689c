import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { INSTALL_ROOT } from '../../../core/base/installation.js';
import type { Card } from '../../declare/tool.js';

/** The build makes its page from src/card/. */
export const jobCard: Card = {
  uri: 'ui://bridge/job-card.html',
  name: 'Job card',
  description: "The page on which a chat app shows a job. It holds no job's data, so a model has no use for it.",
  readHtml: () => readFile(join(INSTALL_ROOT, 'dist/job-card.html'), 'utf8'),
};

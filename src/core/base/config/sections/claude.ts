import { lazySection, path } from './fields.js';

export const claudeSection = lazySection(() => ({
  binary: path().default('claude').describe('Claude Code, for drafts: a path, or a name on `PATH`.'),
  api_key_file: path()
    .optional()
    .describe('A file that holds the API key for its drafts. Default: the key in its own settings or variables.'),
}));

// Builds the job card. A client lets a card load nothing, so its script and style go into the one page.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { root } from './project.js';

const read = (name) => readFileSync(join(root, 'src/card', name), 'utf8');

/** Returns the path of every module that the card holds. */
export async function bundleCard() {
  const { output } = await build({
    cwd: root,
    input: 'src/card/main.ts',
    platform: 'browser',
    resolve: { symlinks: false },
    write: false,
    output: { minify: true, codeSplitting: false },
  });
  const [{ code, moduleIds }] = output;
  if (/<\/script|<!--/i.test(code)) throw new Error("The card's script holds text that would break its element.");
  const page = read('card.html')
    .replace('/* card.css */', () => read('card.css'))
    .replace('/* main.ts */', () => code);
  writeFileSync(join(root, 'dist/job-card.html'), page);
  return moduleIds;
}

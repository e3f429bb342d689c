// Reading a diff on the built page, in Chromium. The real Codex makes each draft.
import { beforeAll, expect, it } from 'vitest';
import { VIEWS } from '../../../support/browser.js';
import { CHROMIUM } from '../../../support/chromium.js';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { describeNeeding } from '../../../support/needs.js';
import { numbered, rowOf, withDrafts } from './support.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const GIF = 'R0lGODlhAQABAIAAAP8AAAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==';
const inBulk = (n) => `packages/storefront/src/components/widget-${n}.js`;

const CHANGE = String.raw`
sed -i 's/auth15 = 15/auth15 = guest/' src/auth.js
sed -i 's/A/B/' wide.txt
sed -i 's/two/three/' dos.txt
mv src/old.js src/new.js; sed -i 's/old70 = 70/old70 = 0/' src/new.js
echo '{"scripts":{"postinstall":"x"}}' > package.json
echo '${MARKUP}' > '${MARKUP}'
printf x >> logo.gif
printf '#!/bin/sh\n#\0\necho hidden\n' > tool
echo lock > yarn.lock
echo KEY=$((6 * 7)) > .env
`;

describeNeeding({ ...CHROMIUM, ...DRAFT_NEEDS }, 'reading a draft', () => {
  let shop;
  let mixed;
  let large;

  beforeAll(async () => {
    shop = await withDrafts({
      'change.sh': CHANGE,
      'src/auth.js': numbered('auth'),
      'src/old.js': numbered('old', 150),
      'wide.txt': `${'x'.repeat(3199)}A${'y'.repeat(2000)}\n`,
      'dos.txt': 'line one\r\nline two\r\n',
      'logo.gif': Buffer.from(GIF, 'base64'),
      ...Object.fromEntries(Array.from({ length: 498 }, (_, n) => [inBulk(n), `let widget = ${n};\n`])),
    });
    const bulk = `sed -i s/let/const/ packages/*/*/*/*; seq -f '"package-%g": "1.0.0",' 20000 > package-lock.json`;
    [mixed, large] = await Promise.all([
      shop.draft('RUN:sh change.sh'),
      shop.draft(`RUN:${bulk}; sed -i s/auth15/guest/ src/auth.js`),
    ]);
  });

  it.each(VIEWS)('shows every kind of change, on $name', async (view) => {
    const tab = await shop.ui.signIn(view);
    const { page } = tab;
    await page.goto(`/jobs/${mixed}#review`);
    expect(await page.locator('.files [aria-expanded] > span').allTextContents()).toEqual([
      ...['package.json', 'tool'],
      ...[MARKUP, 'dos.txt', 'logo.gif', 'src/auth.js', 'src/new.js', 'wide.txt'],
      'yarn.lock',
    ]);
    await tab.shows('can run when packages are installed, built or tested: scripts.postinstall');
    const within = (name, selector) => rowOf(tab, name).row.locator(selector).allTextContents();
    expect(await within('src/auth.js', 'mark')).toEqual(['15', 'guest']);
    expect(await within('src/auth.js', '.added i')).toEqual(['', '15']);
    expect(await within('src/auth.js', '.added .sk')).toEqual(['const']);
    expect(await within('wide.txt', 'mark')).toEqual(['A', 'B']);
    expect(await within('dos.txt', 'code')).toEqual(['line one', 'line two', 'line three']);
    expect(await within('src/new.js', '.from, .added code')).toEqual(['was src/old.js', 'const old70 = 0;']);
    expect(await within(MARKUP, 'code')).toEqual([MARKUP]);
    expect(await within('yarn.lock', '.diff')).toEqual([]);
    expect(await page.content()).not.toContain('KEY=42');

    await tab.press(rowOf(tab, 'tool').link);
    await tab.press('Show as text');
    await tab.shows('echo hidden');
    await tab.press(rowOf(tab, 'logo.gif').link);
    await expect
      .poll(() => page.locator('main img').evaluateAll((all) => all.map((img) => img.naturalWidth)))
      .toEqual([1, 1]);
    await tab.press(rowOf(tab, 'src/auth.js').row.getByText('Whole file'));
    await tab.shows('auth30');
    await tab.inspect('review');

    await page.goto(await rowOf(tab, 'src/new.js').link.getAttribute('href'));
    await tab.shows('const old70 = 0;');
    await tab.inspect('review-file');
    await tab.press('All files');
    await tab.press('Fold all');
    await expect.poll(() => page.locator('.diff:visible').count()).toBe(0);
    await tab.press('Open all');
    await expect.poll(() => page.locator('.diff:visible').count()).toBe(8);
    await tab.close();
  });

  it.each(VIEWS)('opens 500 files with under 200 KB, and any change in two taps, on $name', async (view) => {
    const tab = await shop.ui.signIn(view);
    const { page } = tab;
    const opened = await page.goto(`/jobs/${large}`);
    expect((await opened.body()).length).toBeLessThan(200_000);
    expect((await opened.request().sizes()).responseBodySize).toBeLessThan(30_000);
    expect(await page.locator('.files [aria-expanded=false]').count()).toBe(500);

    // Tab would take a thousand presses to the end of the list.
    if (view.keyboard) await tab.type('Find a file', 'auth');
    await tab.press(rowOf(tab, 'src/auth.js').link);
    await tab.shows('const guest = 15;');
    if (view.keyboard) await tab.type('Find a file', 'lock');
    await tab.press(rowOf(tab, 'package-lock.json').link);
    await expect.poll(() => page.locator('.diff .parts a').count()).toBe(50);
    await tab.press(page.locator('.diff .parts a').last());
    await tab.shows('"package-20000"');
    expect((await page.locator('.parts [aria-current]').boundingBox()).x).toBeLessThan(view.device.viewport.width);

    await tab.type('Find a file', 'widget-497');
    await tab.press(rowOf(tab, inBulk(497)).link);
    await tab.shows('const widget = 497;');
    await tab.inspect('review-large');
    await tab.close();
  });
});

// The built job card in Chromium, inside the MCP Apps SDK's host bridge, on a job of the real Codex.
import { join } from 'node:path';
import axe from 'axe-core';
import { build } from 'rolldown';
import { beforeAll, expect, it } from 'vitest';
import { openTab, seriousFindings, VIEWS } from '../support/browser.js';
import { CHROMIUM } from '../support/chromium.js';
import { ROOT } from '../support/cli.js';
import { DRAFT_NEEDS } from '../support/drafts.js';
import { describeNeeding } from '../support/needs.js';
import { serve } from '../support/setups.js';
import { withDrafts } from '../toolsets/jobs/support.js';

const ORIGIN = 'https://box.example:8443';
const MARKUP = '<img src=x onerror=alert(1)></pre><b>bold</b>';
const [PHONE, DESKTOP] = VIEWS;

describeNeeding({ ...DRAFT_NEEDS, ...CHROMIUM }, 'the job card', () => {
  let owner, bridge, html, hostScript;

  beforeAll(async () => {
    const files = { 'a.txt': 'one\n-- a comment\nthree\n' };
    owner = await withDrafts({ files, config: { toolsets: ['jobs'], ui: { origin: ORIGIN } } });
    bridge = await serve(owner.home, { env: owner.env });
    html = (await bridge.client.readResource({ uri: 'ui://bridge/job-card.html' })).contents[0].text;
    const input = join(ROOT, 'test/support/card-host.js');
    const output = { format: 'iife', codeSplitting: false };
    hostScript = (await build({ input, platform: 'browser', write: false, output })).output[0].code;
  });

  async function showCard(view, result) {
    const tab = await openTab(view, 'about:');
    const { page } = tab;
    const host = { calls: [], links: [], down: false };
    await page.exposeFunction('callTool', ({ name, arguments: args }) => {
      host.calls.push(name);
      if (host.down) throw new Error('The tunnel is down.');
      return bridge.reply(name, args);
    });
    await page.exposeFunction('openLink', (url) => ({ isError: host.links.push(url) > 1 }));
    await page.setContent('<!doctype html><meta name="viewport" content="width=device-width">');
    await page.evaluate(hostScript);
    await page.evaluate((given) => window.showCard(...given), [html, result, view.colorScheme]);
    const [, frame] = page.frames();
    const shows = (selector, text) => frame.locator(selector).getByText(text).first().waitFor();
    const lines = (selector) => frame.locator(selector).allTextContents();

    /** The app's theme decides, whatever the browser prefers. */
    async function inspect(name) {
      await frame.evaluate(axe.source);
      for (const [theme, background] of Object.entries({ light: 'rgb(255, 255, 255)', dark: 'rgb(25, 29, 37)' })) {
        await page.evaluate((next) => window.setTheme(next), theme);
        await expect.poll(() => frame.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(background);
        expect(await frame.evaluate(seriousFindings), `${name}, ${theme}`).toEqual([]);
        const folder = process.env.BRIDGE_TEST_SCREENSHOTS;
        if (folder) await page.locator('iframe').screenshot({ path: join(folder, `card-${name}-${theme}.png`) });
      }
      expect(await frame.evaluate('document.documentElement.scrollWidth')).toBe(view.device.viewport.width);
      expect(await frame.locator('img, b').count()).toBe(0);
      expect(tab.strays).toEqual([]);
    }
    return { tab, frame, host, shows, lines, inspect };
  }

  it('follows a job to its diff, keeps all that the agent wrote as text, and only reads', async () => {
    const script = [
      `RUN:printf 'one\\n%s\\nthree\\n' '${MARKUP}' > a.txt`,
      'RUN:seq 5000 > many.txt; echo "echo hi" > hi.sh; chmod +x hi.sh',
      'HOLD:working',
      `SAY:Mended ${MARKUP} \u202e`,
    ];
    const started = await bridge.reply('job_start', { prompt: script.join('\n'), title: `Mend ${MARKUP}` });
    const { job_id } = started.structuredContent;
    const { tab, frame, host, shows, lines, inspect } = await showCard(PHONE, started);
    await shows('#latest', 'seq 5000');
    expect(await lines('h1, #state')).toEqual([`Mend ${MARKUP}`, 'Running']);
    await shows('#latest', MARKUP);
    await inspect('running');

    owner.model.release('working');
    await shows('#diff', 'many.txt');
    await shows('#answer', `Mended ${MARKUP} \\u202e`);
    expect(await lines('#state, #counts, .removed')).toEqual(['Completed', '3 files, +5002 −1', '--- a comment']);
    expect(await lines('#diff .added')).toContain(`+${MARKUP}`);
    await shows('#remarks', 'Check with care: hi.sh');
    await frame.getByRole('button', { name: 'Show more' }).tap();
    await shows('#diff', '+5000');
    expect((await lines('#diff .added')).slice(2)).toEqual(Array.from({ length: 5000 }, (_, line) => `+${line + 1}`));
    await frame.getByText('All steps').tap();
    await shows('#steps', 'seq 5000');
    expect(await lines('button:visible')).toEqual(['Refresh', 'Open on your page']);

    const open = frame.locator('#open');
    await open.tap();
    await expect.poll(() => host.links).toEqual([`${ORIGIN}/jobs/${job_id}`]);
    await open.tap();
    await shows('#problem', `The app did not open the link. It is ${ORIGIN}/jobs/${job_id}`);

    host.down = true;
    await frame.locator('#refresh').tap();
    await shows('#problem', 'could not be brought up to date');
    host.down = false;
    await owner.cli('jobs', 'discard', job_id);
    await frame.locator('#refresh').tap();
    await shows('footer', 'You discarded the draft.');
    expect(await lines('#problem')).toEqual(['']);
    expect(new Set(host.calls)).toEqual(new Set(['job_get']));
    expect(tab.strays).toEqual([]);
    await tab.close();
  });

  it('brings an old result up to date in a chat that is opened again', async () => {
    const prompt = `RUN:sed -i 's|three|${MARKUP}|' a.txt; echo > 'ü "b".txt'\nSAY:I changed the last line.`;
    const started = await bridge.reply('job_start', { prompt, title: 'Change the last line' });
    await bridge.call('job_get', { job_id: started.structuredContent.job_id, wait_seconds: 60 });
    const { tab, shows, lines, inspect } = await showCard(DESKTOP, started);
    await shows('#diff', `+${MARKUP}`);
    await shows('footer', 'The draft waits for your review.');
    expect(await lines('.file')).toEqual(['a.txt', '"ü \\"b\\".txt"']);
    await inspect('ended');
    await tab.close();
  });

  it('says why a job was refused, and asks for nothing', async () => {
    const { tab, host, shows, lines } = await showCard(DESKTOP, await bridge.reply('job_start', { prompt: ' ' }));
    await shows('#problem', 'prompt is blank. Say what the agent should do.');
    expect([await lines('button:visible'), host.calls]).toEqual([[], []]);
    await tab.close();
  });
});

// The built product's pages as people meet them. A test that runs once in each of `VIEWS`, and calls `inspect` on its
// screens, has covered both sizes, both colour schemes, touch, the keyboard, the HTTPS proxy and axe-core.
import { join } from 'node:path';
import axe from 'axe-core';
import { expect } from 'vitest';
import { launchChromium, PHONE } from './chromium.js';
import { closeLater } from './setups.js';

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const MAX_TAB_STOPS = 400;

export const VIEWS = [
  { name: 'a dark phone, by touch, behind the proxy', device: PHONE, colorScheme: 'dark', proxied: true },
  { name: 'a light desktop, by keyboard', device: DESKTOP, colorScheme: 'light', keyboard: true },
];

let browser;

/** A tab with cookies of its own, in the test file's one Chromium. `options` are playwright's, such as `timezoneId`. */
export async function openTab(view, origin: string, options = {}) {
  browser ??= launchChromium().then((started) => {
    closeLater(() => started.close());
    return started;
  });
  const settings = { ...view.device, colorScheme: view.colorScheme, baseURL: origin, ignoreHTTPSErrors: true };
  const context = await (await browser).newContext({ ...settings, ...options });
  context.setDefaultTimeout(60_000);
  return new Tab(await context.newPage(), view, origin);
}

class Tab {
  /** Script errors, breaches of the content security policy, and requests to other origins. */
  strays = [];

  constructor(
    readonly page,
    readonly view,
    readonly origin: string,
  ) {
    page.on('pageerror', (error) => this.strays.push(error.message));
    page.on('console', (line) => /Content.Security.Policy/.test(line.text()) && this.strays.push(line.text()));
    page.on(
      'request',
      (sent) => sent.isNavigationRequest() || sent.url().startsWith(origin) || this.strays.push(sent.url()),
    );
  }

  /** The first button or link with that name. A locator stands for itself. */
  control(target) {
    if (typeof target !== 'string' && !(target instanceof RegExp)) return target;
    const named = (role) => this.page.getByRole(role, { name: target, exact: true });
    return named('button').or(named('link')).first();
  }

  /** Taps the control, or reaches it with Tab and presses its key. */
  async press(target) {
    const control = this.control(target);
    await control.waitFor();
    await this.page.waitForLoadState();
    // What has just appeared ignores taps for a moment, which tests need not sit out.
    await this.page.evaluate('for (const each of document.getAnimations()) each.finish()');
    if (!this.view.keyboard) return control.tap();
    await this.reach(control);
    await control.press((await control.getAttribute('type')) === 'checkbox' ? 'Space' : 'Enter');
  }

  /** Two taps on one spot, or Enter twice, whatever is there by the second time. */
  async pressTwice(target, apartMs = 150) {
    const control = this.control(target);
    await (this.view.keyboard ? this.reach(control) : control.tap({ trial: true }));
    const { x, y, width, height } = await control.boundingBox();
    const { keyboard, touchscreen } = this.page;
    const once = () => (this.view.keyboard ? keyboard.press('Enter') : touchscreen.tap(x + width / 2, y + height / 2));
    // Chromium never confirms a press that arrives just as the next page replaces this one.
    const again = () => Promise.race([once(), new Promise((done) => this.page.once('framenavigated', done))]);
    await Promise.all([once(), this.page.waitForTimeout(apartMs).then(again)]);
  }

  /** Replaces what is in the field with that label. */
  async type(label: string, text: string) {
    const field = this.page.getByLabel(label);
    await (this.view.keyboard ? this.reach(field) : field.tap());
    await field.fill(text);
  }

  /** Picks from the list with that label: by keyboard, by typing the choice's first word. */
  async choose(label: string, choice: string) {
    const list = this.page.getByLabel(label, { exact: true });
    if (!this.view.keyboard) return list.selectOption({ label: choice });
    await this.reach(list);
    await this.page.keyboard.type(choice.split(' ')[0]);
  }

  /** Presses Tab until the control has the focus. */
  async reach(control) {
    await control.waitFor();
    for (let stops = 0; stops < MAX_TAB_STOPS; stops++) {
      if (await control.evaluate((element) => element === document.activeElement)) return;
      await this.page.keyboard.press('Tab');
    }
    throw new Error(`The Tab key does not reach ${control}.`);
  }

  async shows(text: string | RegExp, within = 'body') {
    await this.page.locator(within).getByText(text).filter({ visible: true }).first().waitFor();
    // Text can show before the rest of its page has arrived, and before the page's script has run.
    await this.page.waitForLoadState();
  }

  /**
   * Checks the screen at this view's size, in light and dark: nothing serious from axe-core, no sideways scrolling, no
   * strays. If BRIDGE_TEST_SCREENSHOTS names a folder, pictures called `name` go there.
   */
  async inspect(name: string) {
    const { page, view } = this;
    await page.waitForLoadState();
    if (!(await page.evaluate('Boolean(window.axe)'))) await page.evaluate(axe.source);
    const { width } = view.device.viewport;
    const other = view.colorScheme === 'dark' ? 'light' : 'dark';
    // Only contrast depends on the colours, so the other scheme needs no other rule.
    for (const [colorScheme, runOnly] of [[other, ['color-contrast', 'link-in-text-block']], [view.colorScheme]]) {
      await page.emulateMedia({ colorScheme });
      expect(await page.evaluate(seriousFindings, runOnly), `${name}, ${colorScheme}`).toEqual([]);
      const folder = process.env.BRIDGE_TEST_SCREENSHOTS;
      if (folder)
        await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`), caret: 'initial' });
    }
    expect(await page.evaluate('document.documentElement.scrollWidth'), `the width of ${name}`).toBe(width);
    expect(this.strays).toEqual([]);
  }

  close() {
    return this.page.context().close();
  }
}

/** Runs in the page. */
export async function seriousFindings(runOnly) {
  const { violations } = await window.axe.run({ runOnly, preload: false, resultTypes: ['violations'] });
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

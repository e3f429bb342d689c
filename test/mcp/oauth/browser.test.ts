// The consent page in Chromium, behind an HTTPS proxy that can be slow.
import { setTimeout as delay } from 'node:timers/promises';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { listClients } from '../../../src/owner/auth/clients.js';
import { openTab, VIEWS } from '../../support/browser.js';
import { CHROMIUM } from '../../support/chromium.js';
import { startHttpsProxy } from '../../support/https-proxy.js';
import { listen, signal } from '../../support/loopback.js';
import { describeNeeding } from '../../support/needs.js';
import { closeLater } from '../../support/setups.js';
import { oauthServer } from './support.js';

describeNeeding(CHROMIUM, 'the consent page in Chromium', () => {
  let proxy;
  let server;
  let app;

  beforeAll(async () => {
    proxy = await startHttpsProxy();
    app = await listen((_request, response) => response.end('Back in the app'));
    closeLater(proxy.close);
    closeLater(app.close);
    server = await oauthServer({ toolsets: ['core', 'jobs', 'ask', 'worker'], auth: { issuer: proxy.origin } });
    proxy.port = server.port;
  });

  describe.each(VIEWS)('on $name', (view) => {
    let tab;
    beforeAll(async () => {
      tab = await openTab(view, proxy.origin);
    });

    /** Opens a client's request. The result is what that client does once the browser is back with it. */
    async function begin(client = server.visitor({ issuer: proxy.origin })) {
      if (!client.id) await client.register({ redirect_uris: [`${app.url}/callback`] });
      await tab.page.goto(client.authorizationUrl({ redirect_uri: `${app.url}/callback` }));
      return async () => {
        await tab.shows('Back in the app');
        const { body } = await client.exchange(new URL(tab.page.url()).searchParams.get('code'));
        return server.statusFor(body.access_token);
      };
    }

    function beforeReply(hook) {
      proxy.beforeReply = hook;
      onTestFinished(() => Object.assign(proxy, { beforeReply: undefined }));
    }

    it('shows a wrong password without scrolling', async () => {
      await begin();
      await tab.type('Owner password', 'a guess');
      await tab.press('Allow');
      const { y, height } = await tab.page.getByRole('alert').boundingBox();
      expect([y > 0, y + height < 400]).toEqual([true, true]);
      expect(await tab.page.getByRole('alert').locator('code').textContent()).toBe('bridge auth reset-password');
      await tab.inspect('consent-wrong');
    });

    it('connects after two taps on Allow over a slow link, and says so after Back', async () => {
      const finish = await begin();
      await tab.type('Owner password', server.password);
      const posts = [];
      beforeReply(({ method, url }) => {
        if (method === 'POST') posts.push(url);
        return delay(300);
      });
      await tab.pressTwice('Allow');
      expect(await finish()).toBe(200);
      expect(posts).toHaveLength(1);
      await tab.page.goBack();
      await tab.shows('is connected');
      await tab.inspect('consent-connected');
    });

    it('narrows a client that connects again, and keeps its access when a later request is denied', async () => {
      const client = server.visitor({ issuer: proxy.origin });
      const listed = () => listClients(server.bridge).find(({ id }) => id === client.id).toolsets;
      await client.register({ redirect_uris: [`${app.url}/callback`] });
      await client.signIn(server.password, { params: { redirect_uri: `${app.url}/callback` } });
      const finish = await begin(client);
      await tab.shows('It is signed in already');
      await tab.press(tab.page.locator('[value=core]'));
      await tab.type('Owner password', server.password);
      await tab.press('Allow');
      expect([await finish(), listed()]).toEqual([200, ['jobs', 'ask', 'worker']]);

      await begin(client);
      await tab.press('Deny');
      await tab.shows('Back in the app');
      await tab.page.goBack();
      await tab.shows('was denied');
      await tab.inspect('consent-denied');
      expect(listed()).toEqual(['jobs', 'ask', 'worker']);
    });

    it('goes on after the reply with the code was lost', async () => {
      const finish = await begin();
      const address = tab.page.url();
      const lost = signal();
      beforeReply(({ url }) => url.startsWith('/oauth/authorize/') && new Promise(() => lost.fire()));
      await tab.type('Owner password', server.password);
      await tab.page.getByRole('button', { name: 'Allow' }).evaluate((button) => button.click());
      await lost.fired;
      proxy.beforeReply = undefined;
      await tab.page.goto(address);
      await tab.shows('It has not fetched its access yet');
      await tab.inspect('consent-continue');
      await tab.press('Continue');
      expect(await finish()).toBe(200);
    });
  });
});

import { expect, it } from 'vitest';
import { SECRET } from '../../src/core/base/config/sections/auth.js';
import { dialled, oauthServer, publish, stopClockAt } from '../mcp/oauth/support.js';
import { REDIRECT } from '../support/oauth.js';

it("takes 400 characters as the URL of a client's document", async () => {
  const visitor = (await oauthServer()).visitor();
  const authorize = (chars: number) => {
    const client_id = 'https://client.test/'.padEnd(chars, 'a');
    publish({ documents: { [client_id]: { client_id, redirect_uris: [REDIRECT] } } });
    return visitor.authorize({ client_id });
  };
  expect((await authorize(400)).status).toBe(200);
  expect((await authorize(401)).text).toContain('client_id URL');
  expect(dialled()).toHaveLength(1);
});

it('takes a secret of 14 to 512 characters', () => {
  expect([13, 14, 512, 513].map((chars) => SECRET.test('s'.repeat(chars)))).toEqual([false, true, true, false]);
});

it('counts 120 requests a minute for the pages apart from the other endpoints', async () => {
  const visitor = (await oauthServer()).visitor();
  stopClockAt(Date.now());
  const status = async () => (await visitor.authorize({ client_id: 'nobody' })).status;
  for (let sent = 0; sent < 120; sent++) expect(await status()).toBe(400);
  expect(await status()).toBe(429);
  expect((await visitor.register()).status).toBe(201);
});

import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { formatTime } from '../../core/base/text/units.js';
import type { Html } from '../../core/os/http/page.js';
import { type ConnectedClient, listClients, revokeClient } from '../auth/clients.js';
import { emptyCard, factList, formField, ownerPage } from './parts.js';

export function clientRoutes(bridge: Bridge): Hono {
  return new Hono()
    .get('/clients', (c) => {
      const cards = listClients(bridge).map(clientCard);
      const none = emptyCard('No client is signed in', 'Clients that sign in over HTTP with OAuth are listed here.');
      const body = html`<h1>Clients</h1>${cards.length > 0 ? cards : none}`;
      return ownerPage(c, bridge, { tab: '/clients', title: 'Clients', body });
    })
    .post('/clients/revoke', async (c) => {
      revokeClient(bridge, await formField(c, 'id'));
      return c.redirect('/clients', 303);
    });
}

function clientCard({ id, name, redirect_host, toolsets, created, renewed }: ConnectedClient): Html {
  const times = { signed_in: formatTime(created), renewed: formatTime(renewed) };
  return html`<form class="card" method="post" action="/clients/revoke">
    <input type="hidden" name="id" value="${id}">
    <div class="heading"><h2>${oneLine(name)}</h2><button class="danger">Revoke</button></div>
    ${factList({ returns_to: redirect_host, toolsets: toolsets.join(', '), ...times, id })}
  </form>`;
}

import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { digString } from '../../core/base/text/json.js';
import { oneLine } from '../../core/base/text/terminal.js';
import type { Html } from '../../core/os/http/page.js';
import { type ConnectedClient, listClients, revokeClient } from '../auth/clients.js';
import { digest } from '../auth/digest.js';
import { findItem } from '../auth/stored-items.js';
import { emptyCard, factList, formField, notice, ownerPage, timeTag } from './parts.js';

export function clientRoutes(bridge: Bridge): Hono {
  return new Hono()
    .get('/clients', (c) => {
      const clients = listClients(bridge);
      const revoked = c.req.query('revoked');
      const gone = revoked !== undefined && !clients.some(({ id }) => id === revoked);
      const none = emptyCard('No client is signed in', 'Clients that sign in over HTTP with OAuth are listed here.');
      const body = html`<h1>Clients</h1><section id="clients" data-live>
        ${gone ? notice('good', `${nameOf(bridge, revoked)} is signed out.`) : ''}
        ${clients.length > 0 ? clients.map(clientCard) : none}
      </section>`;
      return ownerPage(c, bridge, { tab: '/clients', title: 'Clients', body });
    })
    .post('/clients/revoke', async (c) => {
      const id = await formField(c, 'id');
      if (listClients(bridge).some((client) => client.id === id)) revokeClient(bridge, id);
      return c.redirect(`/clients?${new URLSearchParams({ revoked: id })}`, 303);
    });
}

/** A client's registration outlasts its sign-in. */
function nameOf(bridge: Bridge, id: string): string {
  const name = digString(findItem(bridge, 'Client', id)?.payload, 'client_name');
  return name ? `“${name}”` : 'The client';
}

function clientCard({ id, name, redirect_host, toolsets, created, renewed }: ConnectedClient): Html {
  const times = { signed_in: timeTag(created), renewed: timeTag(renewed) };
  return html`<form id="client-${digest(id)}" class="card" method="post" action="/clients/revoke">
    <input type="hidden" name="id" value="${id}">
    <div class="heading"><h2>${oneLine(name)}</h2><button class="danger">Revoke</button></div>
    ${factList({ returns_to: redirect_host, toolsets: toolsets.join(', '), ...times, id })}
  </form>`;
}

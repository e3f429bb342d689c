// The page's only script. While a page has parts marked `data-live`, it fetches itself again and swaps them in.
// Approval requests are never swapped, since a tap meant for one could land on another. A toast offers a reload.
export const LIVE_SCRIPT = `
const EVERY_MS = 1500;
const find = (id, within = document) => within.getElementById(id);

function toast(text) {
  find('toast').textContent = text;
  find('toast').hidden = !text;
}

async function refresh() {
  const reply = await fetch(location.href);
  if (reply.status === 401) return location.reload();
  if (!reply.ok) throw new Error(reply.statusText);
  const fresh = new DOMParser().parseFromString(await reply.text(), 'text/html');
  document.title = fresh.title;
  const stale = find('inbox')?.dataset.requests !== find('inbox', fresh)?.dataset.requests;
  if (stale && find('inbox').dataset.requests === '') return location.reload();
  toast(stale ? 'The requests have changed. Show them' : '');
  for (const part of [find('waiting'), ...document.querySelectorAll('[data-live]')]) {
    const next = find(part.id, fresh);
    if (next && !next.isEqualNode(part)) part.replaceWith(next);
  }
}

while (document.querySelector('[data-live]')) {
  await new Promise((done) => setTimeout(done, EVERY_MS));
  if (!document.hidden) await refresh().catch(() => toast('The bridge does not answer. Try again'));
}
`;

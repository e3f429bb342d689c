// Brings a part of the page up to date by comparing what the server sent last time with what it sends now. Only that
// difference is applied, so what the reader or another script has done stays: focus, typed text, ticks, opened folds and
// loaded diffs. A `twin` pairs a node on the screen with the server's last version of it.
export const PATCH_SCRIPT = `
const NAMING_ATTRIBUTES = ['href', 'action', 'formaction', 'name', 'class'];

function twinOf(node, sent = node.cloneNode(true)) {
  return { node, sent, children: [...sent.childNodes].map((child, index) => twinOf(node.childNodes[index], child)) };
}

// Nodes with different keys never turn into each other, so the focused button cannot become another one.
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const names = NAMING_ATTRIBUTES.map((name) => node.getAttribute(name));
  const meaning = node.matches('button') ? node.textContent : node.matches('input') && node.getAttribute('value');
  return JSON.stringify([node.nodeName, node.getAttribute('id') ?? [names, meaning]]);
}

function patch(twin, sent) {
  if (twin.sent.isEqualNode(sent)) return;
  if (sent instanceof Element) {
    patchAttributes(twin, sent);
    patchChildren(twin, sent);
  } else {
    twin.node.data = sent.data;
  }
  twin.sent = sent;
}

function patchAttributes({ node, sent: before }, sent) {
  for (const { name } of before.attributes) if (!sent.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of sent.attributes) if (before.getAttribute(name) !== value) node.setAttribute(name, value);
}

function patchChildren(parent, sent) {
  const unused = new Map();
  for (const twin of parent.children) {
    const key = keyOf(twin.sent);
    if (!unused.has(key)) unused.set(key, []);
    unused.get(key).push(twin);
  }
  const pairs = [...sent.childNodes].map((child) => [child, unused.get(keyOf(child))?.shift()]);
  for (const { node } of [...unused.values()].flat()) node.remove();
  let previous;
  const place = (node) => (previous ? previous.after(node) : parent.node.prepend(node));
  parent.children = pairs.map(([child, known]) => {
    const twin = known ?? twinOf(document.importNode(child, true), child);
    const { node } = twin;
    // Another script has taken it away.
    if (known && node.parentNode !== parent.node) return twin;
    if (!known || isMisplaced(node, previous)) place(node);
    patch(twin, child);
    previous = node;
    return twin;
  });
}

// Moving an element costs it its focus and scroll position, so the text between elements moves instead.
function isMisplaced(node, previous) {
  if (!(node instanceof Element)) return node.previousSibling !== (previous ?? null);
  return previous?.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING;
}
`;

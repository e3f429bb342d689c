// Opens diffs in place, counts the ticks, and keeps ticks and typed text for as long as the tab is open. Without it,
// each file is a page of its own and the forms still work. It listens on the document, since a review may come later.
export const REVIEW_SCRIPT = `{
const PATIENCE_MS = 30000;
const MAX_TEXT_BYTES = 15000;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const ticks = () => all('#choose [name=file]');
const typed = () => all('#review textarea, #choose [name=message]');
const storeKey = () => 'review ' + document.querySelector('#review')?.dataset.job + ' ' + ticks()[0]?.value;
const saved = () => JSON.parse(sessionStorage.getItem(storeKey()) ?? '{}');
const diffOf = (row) => row.querySelector('.diff');

async function load(row, address) {
  const link = row.querySelector('[aria-expanded]');
  const url = new URL(address);
  url.searchParams.set('bare', '');
  const holder = document.createElement('template');
  row.ariaBusy = 'true';
  row.wanted = url;
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
    // The file's own page says what is wrong, or asks for the password.
    if (!reply.ok) return location.assign(address);
    holder.innerHTML = await reply.text();
  } catch {
    holder.innerHTML = '<div class="diff failed"><p role="alert">The diff did not load.</p><p class="more"><a>Try again</a></p></div>';
    holder.content.querySelector('a').href = address;
  } finally {
    row.ariaBusy = null;
  }
  if (row.wanted !== url) return;
  const hadFocus = diffOf(row)?.contains(document.activeElement);
  diffOf(row)?.remove();
  row.append(holder.content);
  showCurrentParts(row);
  if (hadFocus) link.focus({ preventScroll: true });
  keepInView(row);
}

// A long list of parts scrolls sideways.
function showCurrentParts(within) {
  for (const current of all('.parts [aria-current]', within)) {
    const list = current.parentNode;
    list.scrollLeft += current.getBoundingClientRect().x - list.getBoundingClientRect().x - list.clientWidth / 2;
  }
}

function keepInView(row) {
  if (row.getBoundingClientRect().top < 0 && row.contains(document.activeElement)) row.scrollIntoView();
}

async function unfold(link, open) {
  const row = link.closest('li');
  link.ariaExpanded = String(open);
  if (open && !row.querySelector('.diff:not(.failed)') && !row.ariaBusy) await load(row, link.href);
  keepInView(row);
}

let unfolding;
async function unfoldAll(open) {
  const mine = (unfolding = {});
  for (const link of all('.files' + (open ? ':not(.generated)' : '') + ' > li:not([hidden]) [aria-expanded]')) {
    if (unfolding === mine) await unfold(link, open);
  }
}

function count() {
  const boxes = ticks();
  const ticked = boxes.filter((box) => box.checked).length;
  const every = document.querySelector('#tick-all');
  if (every) Object.assign(every, { checked: ticked === boxes.length, indeterminate: ticked > 0 && ticked < boxes.length });
  const button = document.querySelector('#apply');
  if (!button) return;
  const files = Number(button.dataset.files);
  const whole = files > 1 ? 'Apply all ' + files + ' files' : 'Apply';
  const isRest = ticked > 0 && boxes.length === files && boxes.every((box) => box.checked === box.defaultChecked);
  const part = isRest ? 'Apply the rest' : 'Apply ' + ticked + ' of ' + files;
  const label = ticked === files ? whole : part;
  if (button.textContent !== label) button.textContent = label;
  const isEmpty = ticked === 0 && files > 0;
  if (button.disabled !== isEmpty) button.disabled = isEmpty;
}

function save() {
  const changed = ticks().filter((box) => box.checked !== box.defaultChecked);
  const chosen = Object.fromEntries(changed.map((box) => [box.value, box.checked]));
  const texts = { ...saved().texts, ...Object.fromEntries(typed().map((field) => [field.name, field.value])) };
  const commit = document.querySelector('#choose [name=commit]')?.checked;
  sessionStorage.setItem(storeKey(), JSON.stringify({ ...saved(), chosen, texts, commit }));
}

function restore() {
  const { chosen = {}, texts = {}, commit = false } = saved();
  for (const box of ticks()) box.checked = chosen[box.value] ?? box.defaultChecked;
  for (const box of all('#choose [name=commit]')) box.checked = commit;
  for (const field of typed().filter(({ name, value }) => texts[name] && !value)) {
    field.value = texts[field.name];
    field.closest('details')?.setAttribute('open', '');
  }
  count();
}

document.addEventListener('click', (event) => {
  const control = event.target.closest('.files a, [data-unfold], [href="#other-choices"]');
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.dataset.unfold) unfoldAll(control.dataset.unfold === 'true');
  else if (control.ariaExpanded) unfold(control, control.ariaExpanded === 'false');
  else if (control.closest('.files')) load(control.closest('li'), control.href);
  else {
    document.querySelector('#other-choices').scrollIntoView({ block: 'center' });
    document.querySelector('#other-choices summary').focus();
  }
});

document.addEventListener('input', ({ target }) => {
  if (!target.closest('#review')) return;
  if (target.id === 'find-file') {
    const wanted = target.value.trim().toLowerCase();
    for (const row of all('.files > li')) {
      row.hidden = !all('[aria-expanded] span, .from', row).some((name) => name.textContent.toLowerCase().includes(wanted));
    }
  }
  if (target.id === 'tick-all') for (const box of all('.files > li:not([hidden]) [name=file]')) box.checked = target.checked;
  if (target.matches('textarea')) {
    target.setCustomValidity(new Blob([target.value]).size > MAX_TEXT_BYTES ? 'This is too long to send. Shorten it.' : '');
  }
  count();
  save();
});

// Enter in a box or a field would send the form, and only the button may apply.
document.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && event.target.matches('#choose input')) event.preventDefault();
});

// A decision clears the form once. A reload shows its outcome again, and keeps what was ticked and typed since.
if (document.querySelector('#outcome[data-done]') && saved().clearedAt !== location.search) {
  sessionStorage.setItem(storeKey(), JSON.stringify({ clearedAt: location.search }));
}
restore();
showCurrentParts(document);
// A form that went away and came back is empty.
document.addEventListener('refreshed', restore);
}`;

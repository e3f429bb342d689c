// Runs on every page. A second tap would cancel the first one's navigation, and lose its answer on a slow link. So while
// a form is on its way, no other is posted. After ten seconds it may be tried again.
export const FORM_SCRIPT = `{
const RETRY_MS = 10000;
let timer;
const sending = () => document.querySelector('form[data-sending]');
const release = () => sending()?.removeAttribute('data-sending');

addEventListener('submit', (event) => {
  if (event.target.method !== 'post' || !sending()) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

addEventListener('submit', (event) => {
  if (event.target.method !== 'post' || event.defaultPrevented) return;
  event.target.setAttribute('data-sending', '');
  clearTimeout(timer);
  timer = setTimeout(release, RETRY_MS);
});

addEventListener('pageshow', release);
}`;

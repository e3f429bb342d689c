/** What has just appeared ignores taps for this long. So the second half of a double tap cannot land on the next page. */
export const SETTLE_MS = 500;

export const STYLESHEET: string = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --text: #1b1f27; --muted: #5b6472; --line: #d9dde4;
  --accent: #2456d6; --on-accent: #fff;
  --good: #16733a; --good-tint: #e3f6e8; --warn: #805400; --warn-tint: #fff4d6; --bad: #b4232a; --bad-tint: #fde9e9;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191d25; --text: #e7eaf0; --muted: #9aa4b4; --line: #303745;
    --accent: #86a9ff; --on-accent: #0d1526;
    --good: #72d693; --good-tint: #14301e; --warn: #f0c560; --warn-tint: #332a11; --bad: #ff9494; --bad-tint: #3b1a1c;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 60rem; margin: 0 auto; padding: 0 1rem 2rem; background: var(--page); color: var(--text);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
@keyframes settle { from, to { pointer-events: none; } }
main, nav form { animation: settle ${SETTLE_MS}ms; }
form[data-sending] button { cursor: progress; filter: grayscale(1); }
body.narrow { max-width: 32rem; }
body > header { display: flex; flex-wrap: wrap; align-items: baseline; gap: .25rem 1.5rem; padding: 1rem 0; }
nav { display: flex; flex-wrap: wrap; gap: 1rem; }
nav a { color: var(--muted); text-decoration: none; }
nav a[aria-current] { color: var(--text); font-weight: 600; }
h1 { margin: 0 0 .75rem; font-size: 1.4rem; line-height: 1.25; }
h2 { margin: 1.25rem 0 .5rem; font-size: 1.05rem; }
p { margin: .5rem 0; }
a { color: var(--accent); }
code, pre { font: .875rem/1.45 ui-monospace, monospace; }
pre { margin: .5rem 0; padding: .75rem; border-radius: .5rem; background: var(--page); white-space: pre-wrap; }
dl { display: grid; grid-template-columns: max-content 1fr; align-items: baseline; gap: .25rem 1rem; margin: .75rem 0; }
dt, .muted { color: var(--muted); font-size: .9rem; }
dd { margin: 0; }
.card { margin-bottom: 1rem; padding: 1.25rem; border: 1px solid var(--line); border-radius: .75rem; background: var(--card); }
.notice { margin: .75rem 0; padding: .6rem .8rem; border-radius: .5rem; font-size: .9rem; }
.badge { padding: .1rem .55rem; border-radius: 1rem; background: var(--line); font-size: .8rem; white-space: nowrap; }
.good { background: var(--good-tint); color: var(--good); }
.warn { background: var(--warn-tint); color: var(--warn); }
.bad { background: var(--bad-tint); color: var(--bad); }
label { display: block; margin: .75rem 0; }
label.choice { display: flex; align-items: flex-start; gap: .7rem; }
input, button { font: inherit; }
input[type=checkbox] { flex: none; width: 1.25rem; height: 1.25rem; margin: .15rem 0 0; accent-color: var(--accent); }
input[type=password], button {
  min-height: 2.75rem; padding: .5rem .9rem; border: 1px solid var(--line); border-radius: .5rem; color: inherit;
}
input[type=password] { width: 100%; margin-top: .25rem; background: var(--page); }
button { background: var(--card); font-weight: 600; cursor: pointer; }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
button.danger { color: var(--bad); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.actions { display: flex; flex-wrap: wrap; gap: .75rem; margin-top: 1rem; }
.narrow .actions > * { flex: 1; }
`;

/** Added to the stylesheet that the consent page shares. */
export const STYLE = `
body > header { align-items: center; gap: 0 1.25rem; margin-bottom: 1.25rem; padding: .35rem 0; border-bottom: 1px solid var(--line); }
body > header strong { font-size: 1.15rem; letter-spacing: -.02em; }
nav { flex: 1; flex-wrap: nowrap; align-items: center; gap: 1.25rem; white-space: nowrap; }
nav a { padding: .65rem 0; }
nav form { margin-left: auto; }
button.plain { padding: 0; border: 0; background: none; color: var(--muted); font-size: .9rem; font-weight: 400; }
.count:not(:empty) { padding: .05rem .4rem; border-radius: 1rem; background: var(--accent); color: var(--on-accent); font-size: .8rem; }
a.button {
  display: inline-flex; align-items: center; justify-content: center; min-height: 2.75rem; padding: .5rem .9rem;
  border: 1px solid var(--line); border-radius: .5rem; color: inherit; font-weight: 600; text-decoration: none;
}
a.button.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
.actions > * { min-width: 8rem; }
.badge.active { background: var(--accent); color: var(--on-accent); }
.card h1 { font-size: 1.2rem; }
.card h2 { margin-top: 0; }
h3 { margin: 1rem 0 0; color: var(--muted); font-size: .9rem; font-weight: 400; }
pre { margin: .25rem 0 0; }
dl { grid-template-columns: 5.5rem 1fr; font-size: .9rem; }
dt::first-letter { text-transform: uppercase; }
.heading { display: flex; align-items: flex-start; justify-content: space-between; gap: 1rem; }
.heading h1, .heading h2 { margin: 0; }
.heading > :last-child:not(:first-child) { flex: none; }
form > .heading { align-items: center; }
details.card { padding-block: .7rem; }
summary { color: var(--muted); cursor: pointer; }
.request > :last-child { margin: .75rem 0 0; }
.empty { padding: 2.5rem 1.25rem; text-align: center; }
#banner { margin: 0; }
#banner:not(:empty) {
  position: sticky; top: .5rem; z-index: 10; margin-bottom: 1rem; padding: .6rem .8rem; border: 1px solid; border-radius: .5rem;
}
.request .outcome { display: flex; align-items: center; min-height: 2.75rem; margin: 1rem 0 0; }
.request:not([data-open-request]) { border-style: dashed; background: none; }
.filters { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: .5rem; margin: .5rem 0 1rem; }
.filters .search { display: flex; grid-column: 1 / -1; gap: .5rem; }
.filters label { margin: 0; color: var(--muted); font-size: .85rem; }
.filters :is(input, select) {
  width: 100%; min-width: 0; min-height: 2.75rem; padding: .5rem; border: 1px solid var(--line); border-radius: .5rem;
  background: var(--card); color: var(--text); font: 1rem system-ui, sans-serif; text-overflow: ellipsis;
}
.filters button { flex: none; }

.rows { padding: 0; overflow: hidden; }
.rows a { display: grid; grid-template-columns: 1fr auto; align-items: baseline; gap: 0 .75rem; padding: .7rem 1.25rem; color: inherit; text-decoration: none; }
.rows a + a { border-top: 1px solid var(--line); }
.rows a:hover { background: var(--page); }
.rows .title { display: -webkit-box; overflow: hidden; font-weight: 500; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
.rows .muted { grid-column: 1 / -1; }

.paths, .steps { margin: .75rem 0 0; padding: 0; list-style: none; }
.paths li { display: grid; grid-template-columns: 4.5rem auto 1fr; align-items: baseline; gap: .75rem; padding: .15rem 0; }
.paths .muted { min-width: 3.5rem; text-align: right; overflow-wrap: normal; }
.paths .muted:empty { min-width: 0; }
.what { color: var(--muted); font-size: .85rem; }
.what.added, .what.create { color: var(--good); }
.what.changed, .what.restore, .what.check { color: var(--warn); }
.what.deleted, .what.delete, .what.conflict { color: var(--bad); }

.steps { max-height: 70vh; overflow-y: auto; }
.steps li { display: grid; grid-template-columns: 4.5rem 1fr; align-items: baseline; gap: 0 .75rem; margin-top: .6rem; }
.steps span { color: var(--muted); font-size: .85rem; }
.steps div { white-space: pre-wrap; }
.steps :is(.command, .edit, .tool, .output) div { font: .8125rem/1.5 ui-monospace, monospace; }
.steps .output { margin-top: .2rem; }
.steps .output div { padding-left: .6rem; border-left: 2px solid var(--line); color: var(--muted); }
.steps .note div { color: var(--muted); font-size: .9rem; }
.steps .error div { color: var(--bad); }

@media (max-width: 30rem) {
  body { padding-inline: .75rem; }
  body > header, nav { column-gap: .75rem; font-size: .925rem; }
  .card:not(.rows, .empty), .rows a { padding-inline: .9rem; }
  .actions > * { flex: 1; }
  .steps li { grid-template-columns: 1fr; }
}
`;

/** The review's part of the page's stylesheet. */
export const REVIEW_STYLE = `
.review {
  --pad: 1.25rem; --added: #e6f8eb; --added-word: #b4ecc3; --removed: #ffeeed; --removed-word: #ffcbc8;
  --sc: #505965; --sk: #a01848; --ss: #0a4a7a; --sn: #0b48b0; --st: #6532b8;
  scroll-margin-top: .5rem;
}
@media (prefers-color-scheme: dark) {
  .review {
    --added: #14291d; --added-word: #1a4a2b; --removed: #321b1f; --removed-word: #63262b;
    --sc: #b0b9c7; --sk: #ffa3b8; --ss: #a8d8ff; --sn: #93c2ff; --st: #d8b8ff;
  }
}
#summary details { margin-top: .5rem; }
.card.review { padding: var(--pad) var(--pad) .5rem; }
.review h3 { margin: 1rem 0 .35rem; font-weight: 600; }
.review :is(.files, .tools, #apply-bar), .review > .diff { margin-inline: calc(-1 * var(--pad)); }
.review :is(a, input, button, summary) { scroll-margin-block: 3.5rem 5rem; }
.review h1.name { font: 600 1rem/1.4 ui-monospace, monospace; }
.review :is(input[type=text], input[type=search], textarea) {
  width: 100%; min-width: 0; margin: 0; padding: .45rem .7rem; border: 1px solid var(--line); border-radius: .5rem;
  background: var(--page); color: inherit; font: inherit;
}
.review .tools { display: flex; align-items: center; justify-content: flex-end; gap: .9rem; margin-top: .5rem; padding: 0 var(--pad); }
.review .tools .tick { gap: .75rem; width: auto; margin: 0 auto 0 calc(-1 * var(--pad)); padding: 0 .75rem; font-size: .9rem; }
.review .tools .tick + input { margin-left: -.9rem; }
.review .tools button { flex: none; color: var(--accent); }
.tick { display: flex; flex: none; align-items: center; justify-content: center; width: 2.75rem; min-height: 2.75rem; margin: 0; cursor: pointer; }
.tick input[type=checkbox], .commit input[type=checkbox] { margin: 0; }
#choose:not(:has(#apply)) .tick, #choose:not(:has(#apply)) .tools .tick { display: none; }
#choose:not(:has(#apply)) .tools .tick + input { margin-left: 0; }

.files { margin-block: .5rem 0; padding: 0; border-top: 1px solid var(--line); list-style: none; }
.files > li { border-bottom: 1px solid var(--line); }
.files > li > div:first-child { position: sticky; top: 0; z-index: 1; display: flex; background: var(--card); }
.files .diff { border-top: 1px solid var(--line); }
.files [aria-expanded] {
  display: flex; flex: 1; align-items: center; gap: .5rem; min-width: 0; min-height: 2.75rem; padding: .3rem var(--pad);
  color: inherit; font-size: .9rem; font-weight: 600; line-height: 1.3; text-decoration: none; outline-offset: -2px;
}
#choose:has(#apply) .files [aria-expanded] { padding-left: 0; }
#choose:has(#apply) .files > li > p { margin-left: 2.75rem; }
.files [aria-expanded]::before { flex: none; width: .4rem; height: .4rem; margin-right: .1rem; border: solid var(--muted); border-width: 0 2px 2px 0; content: ''; rotate: -45deg; }
.files [aria-expanded=true]::before { rotate: 45deg; }
.files [aria-expanded] i, .review .name i { color: var(--muted); font-style: normal; font-weight: 400; }
.files small { flex: none; margin-left: auto; color: var(--muted); font-weight: 400; white-space: nowrap; }
.files ins { color: var(--good); text-decoration: none; }
.files del { color: var(--bad); text-decoration: none; }
.files > li > p { margin: 0 var(--pad) .5rem; font-size: .85rem; line-height: 1.35; }
.review .from { color: var(--muted); }
.review .caution { color: var(--warn); }
.files > li:has([aria-expanded=false]) .diff { display: none; }
.files > li[aria-busy]::after { display: block; padding: .5rem var(--pad); color: var(--muted); content: 'Loading…'; font-size: .85rem; }
.review h3:has(+ .files):not(:has(+ .files > li:not([hidden]))), .files:not(:has(> li:not([hidden]))) { display: none; }

.diff > p { margin: 0; padding: .45rem var(--pad); color: var(--muted); font-size: .85rem; }
.review .parts { display: flex; align-items: center; gap: .3rem; overflow-x: auto; white-space: nowrap; }
.review .parts a { flex: none; padding: .45rem .6rem; border-radius: .4rem; text-decoration: none; }
.review .parts [aria-current] { background: var(--accent); color: var(--on-accent); }
.diff > .more { display: flex; justify-content: space-between; padding-block: 0; }
.more a { padding: .55rem 0; text-decoration: none; }
.lines { --number: 2.6rem; font: .8125rem/1.55 ui-monospace, monospace; }
.lines.many { --number: 3.6rem; }
.lines > div { display: flex; }
.lines i { flex: none; width: var(--number); padding-right: .45rem; color: var(--muted); font-style: normal; text-align: right; user-select: none; white-space: nowrap; }
.lines code { flex: 1; min-width: 0; padding: 0 .5rem 0 2ch; font: inherit; tab-size: 4; white-space: break-spaces; }
.lines code::before { float: left; width: 2ch; margin-left: -2ch; content: ' '; }
.lines .added { background: var(--added); --word: var(--added-word); }
.lines .removed { background: var(--removed); --word: var(--removed-word); }
.lines .added code::before { color: var(--good); content: '+'; }
.lines .removed code::before { color: var(--bad); content: '−'; }
.lines mark { border-radius: .15rem; background: var(--word); color: inherit; }
.lines em { margin: 0 .1rem; padding: 0 .25rem; border: 1px solid var(--muted); border-radius: .25rem; font-size: .85em; font-style: normal; white-space: nowrap; }
.lines :is(.hunk, .note) { display: block; overflow: hidden; padding: .15rem var(--pad); background: var(--page); color: var(--muted); text-overflow: ellipsis; white-space: nowrap; }
.sc { color: var(--sc); } .sk { color: var(--sk); } .ss { color: var(--ss); } .sn { color: var(--sn); } .st { color: var(--st); }
.pictures { display: flex; gap: .75rem; padding: .25rem var(--pad) .5rem; }
.pictures figure { flex: 1; min-width: 0; margin: 0; color: var(--muted); font-size: .85rem; }
.pictures img { display: block; min-width: 1rem; max-width: 100%; max-height: 70vh; border: 2px solid var(--good); background: repeating-conic-gradient(#ccc 0 25%, #fff 0 50%) 0 0 / 1rem 1rem; }
.pictures .before img { border-color: var(--bad); }

#apply-bar { position: sticky; bottom: 0; z-index: 2; }
.review .bar { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem .7rem; margin-top: -1px; padding: .6rem var(--pad); border-block: 1px solid var(--line); background: var(--card); }
.aside + #apply-bar .bar { margin-top: .75rem; }
.bar button { flex: 1 0 0; min-width: 7rem; max-width: 18rem; padding: .25rem .4rem; line-height: 1.15; }
.bar [name=all] { flex-basis: 100%; order: 1; }
.bar button:disabled { opacity: .55; }
.bar a { margin-left: auto; padding: .6rem 0; text-decoration: none; }
.bar .commit { display: flex; align-items: center; gap: .45rem; min-height: 2.75rem; margin: 0; }
.bar:not(:has([name=commit]:checked)) [name=message] { display: none; }
#other-choices summary { padding: .65rem 0; color: var(--accent); font-weight: 600; }
#other-choices #discard summary { color: var(--bad); }
#other-choices label { display: grid; gap: .35rem; margin: 0; }
#other-choices form { margin-bottom: .75rem; }
.conflicts, .hosts ul { margin: 0; padding: 0; list-style: none; }
.conflicts > li + li { margin-top: .75rem; border-top: 1px solid var(--line); }
.conflicts .diff { margin: .5rem 0; overflow: hidden; border: 1px solid var(--line); border-radius: .5rem; }
.ways form { margin: .6rem 0; }
.hosts li { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 0 .75rem; min-height: 3.1rem; }
.hosts li p { width: 100%; margin-top: 0; }

@media (max-width: 40rem) {
  .review { --pad: .9rem; }
  .review .bar { font-size: .925rem; }
  .lines { --number: 2.1rem; font-size: .75rem; }
  .lines.many { --number: 3rem; }
  .lines code { tab-size: 2; }
  .lines > :not(.removed) > i:first-child, .lines > .removed > i + i { display: none; }
}
`;

/** The page's style sheet. It names only fonts that a reader's system may have. */

export const STYLE: string = `
:root {
  color-scheme: light dark;
  --paper: #fff; --panel: #f5f7f9; --ink: #1b2028; --faint: #59626e; --rule: #dce1e7;
  --accent: #0b5cc4; --tint: #e6f0fd; --good: #17692f; --bad: #b81f2d; --open: #875a00;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --form-height: 0px; --gutter: max(16px, calc(50vw - 800px), 2vw);
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #11151b; --panel: #1a2029; --ink: #e4e8ee; --faint: #9ba6b4; --rule: #303946;
    --accent: #7db5ff; --tint: #172a45; --good: #6fd28a; --bad: #ff8e96; --open: #e5b955;
  }
}
* { box-sizing: border-box; }
html { scroll-padding-top: calc(var(--form-height) + 2rem); }
body { margin: 0; background: var(--paper); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
[hidden] { display: none !important; }
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; }
header > :first-child { margin-right: auto; }
header button { padding-block: 0; font-size: 13px; }
#top { padding: 24px var(--gutter) 14px; }
#top p { margin: 0; color: var(--faint); font-size: 13px; }
h1 { margin: 0; font-size: 1.75rem; overflow-wrap: anywhere; }
h2 { margin: 28px 0 8px; font-size: 1.1rem; }
code, pre, .live { font: 13px/1.5 var(--mono); }
pre { margin: 0; padding: 12px; border-radius: 6px; background: var(--panel); white-space: pre-wrap; overflow-wrap: anywhere; }
ul { margin: 4px 0; padding-left: 22px; }
li { margin: 4px 0; }
#summary, #tensors { overflow-x: auto; }
math, .shape {
  font-family: "STIX Two Math", "Cambria Math", "Latin Modern Math", "Noto Sans Math", math;
  font-size: 16px;
}
/* Brackets as tall as the fractions between them. The typed ones stay, for copying and for screen readers. */
.shape {
  --serif: linear-gradient(var(--faint) 0 0) no-repeat;
  display: inline-block; min-height: 1em; padding: 3px 4px; border-inline: 1px solid var(--faint); line-height: 1;
  background: var(--serif) 0 0, var(--serif) 100% 0, var(--serif) 0 100%, var(--serif) 100% 100%;
  background-size: 3px 1px;
}
.shape i, :is(.floor, .ceil, .parens) > mtext:is(:first-child, :last-child) { font-size: 0; }
.floor, .ceil, .parens { margin-inline: 2px; padding: 1px 4px; border-inline: 1px solid; }
.floor, .ceil {
  --serif: linear-gradient(currentColor 0 0) no-repeat;
  background: var(--serif) 0 var(--end), var(--serif) 100% var(--end);
  background-size: 5px 1px;
}
.floor { --end: 100%; }
.ceil { --end: 0; }
.parens { border-radius: 6px / 50%; }
.dim { display: inline-block; border-radius: 3px; }
[role=button] { cursor: pointer; }
.dim:hover, .dim.active { background: var(--tint); box-shadow: 0 0 0 2px var(--tint); }
.dim.active { box-shadow: 0 0 0 1px var(--tint), 0 0 0 2px var(--accent); }
input, button { padding: 4px 8px; border: 1px solid var(--faint); border-radius: 6px; background: var(--paper); color: inherit; font: inherit; }
button { border-color: var(--accent); color: var(--accent); cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }

#sizes {
  position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; align-items: center; gap: 8px 20px;
  max-height: 40vh; overflow-y: auto; padding: 10px var(--gutter);
  border-block: 1px solid var(--rule); background: var(--panel);
}
#sizes label { display: flex; align-items: baseline; gap: 8px; }
#sizes input { width: 6em; font-size: 16px; }
#sizes [aria-invalid=true] { border-color: var(--bad); box-shadow: 0 0 0 1px var(--bad); outline-color: var(--bad); }
#verdict button { margin: 2px 6px 2px 0; padding-block: 1px; }
.valid { color: var(--good); }
.invalid { color: var(--bad); }
.open { color: var(--open); }

main { display: grid; grid-template-columns: minmax(0, 1fr); grid-template-rows: auto 1fr; gap: 0 28px; padding: 0 var(--gutter) 40px; }
.wide { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th { color: var(--faint); font-size: 13px; font-weight: 600; text-align: left; white-space: nowrap; }
th, td { padding: 6px 14px 6px 0; border-bottom: 1px solid var(--rule); }
td { color: var(--faint); font-size: 14px; }
td:first-child, td .shape, td math { color: var(--ink); }
.number { padding-right: 4px; font-variant-numeric: tabular-nums; text-align: right; }
tfoot td { color: var(--ink); font-weight: 600; }
.name { display: flex; align-items: center; padding-left: calc(var(--depth) * 14px + 20px); }
.name button { padding: 0; border: 0; background: none; color: inherit; text-align: left; }
.select:hover { color: var(--accent); text-decoration: underline; }
.toggle { flex: none; width: 20px; height: 24px; margin-left: -20px; }
.toggle::before {
  content: ""; display: block; width: 6px; height: 6px; margin-left: 4px;
  border: solid var(--faint); border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
.toggle[aria-expanded=true]::before { rotate: 45deg; }
tr[aria-current] { background: var(--tint); }
#derivation {
  position: fixed; inset: auto 16px 16px auto; z-index: 2; width: max-content; max-width: min(46em, 100vw - 32px);
  max-height: 60vh; margin: 0; padding: 12px 16px; overflow: auto; border: 1px solid var(--faint); border-radius: 8px;
  background: var(--paper); color: inherit; box-shadow: 0 6px 24px #0004;
}
#derivation h2 { margin-block: 0 6px; padding-right: 16px; font-size: 15px; }
#derivation tr:last-child td { border: 0; }
#derivation td:first-child, #derivation p { color: var(--faint); font-size: 13px; }
#derivation p { margin: 0; }
#derivation td:last-child, #derivation code, #tensors code { overflow-wrap: anywhere; }
#tensors td:first-child { min-width: 14em; }
.live { color: var(--accent); white-space: nowrap; }
.find { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 16px; margin: 8px 3px; color: var(--faint); }
#search { flex: 0 1 24em; min-width: 0; color: var(--ink); font-size: 16px; }

.canvas { overflow: auto; padding: 12px; border: 1px solid var(--rule); border-radius: 8px; }
svg { display: block; max-width: 100%; margin: auto; }
svg text { fill: var(--ink); font: 12px var(--mono); text-anchor: middle; }
svg .live { font-size: 12px; line-height: 16px; }
svg math, svg .shape { font-size: 14px; }
svg [data-key] { scroll-margin: 80px; }
svg .detail, marker { fill: var(--faint); }
svg rect { fill: var(--panel); stroke: var(--faint); }
.input rect, .output rect { fill: var(--tint); stroke: var(--accent); }
svg [aria-current] rect { fill: var(--tint); stroke: var(--accent); stroke-width: 3; }
foreignObject { overflow: visible; }
.label { display: flex; flex-direction: column; align-items: center; justify-content: center; height: 100%; }
.label > div { display: flex; align-items: center; padding: 1px 0; background: var(--paper); line-height: 1; }
.label .shape { width: max-content; min-width: min-content; max-width: 440px; }
.arrow { fill: none; stroke: var(--faint); stroke-width: 1.2; }

/* Names give way before a shape wraps. */
@media (min-width: 701px) {
  td .shape { width: max-content; min-width: min-content; max-width: 18em; }
  main:has(.broad) td .shape { max-width: 28em; }
}
@media screen and (min-width: 1200px) {
  /* The diagram stays in view beside the tables, and scrolls on its own. */
  main:not(:has(.broad)) { grid-template-columns: minmax(0, 1fr) fit-content(max(33%, 460px)); }
  main:not(:has(.broad)) > #tensors { grid-column: 1; }
  #diagram:not(:has(.broad)) {
    position: sticky; top: var(--form-height); display: flex; flex-direction: column; grid-area: 1 / 2 / 3;
    align-self: start; min-width: 260px; max-height: calc(100vh - var(--form-height) - 16px);
  }
}
@media (max-width: 700px) {
  thead { display: none; }
  table, tbody, tfoot { display: block; }
  tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 10px; padding: 8px 0; border-bottom: 1px solid var(--rule); }
  td { padding: 0; border: 0; }
  td:empty { display: none; }
  tr::after { content: ""; flex-basis: 100%; order: 1; }
  td:has(.shape, .live) { order: 2; overflow: auto hidden; }
  td:has(.live) { margin-left: auto; }
  #tensors td:first-child { min-width: 0; }
  .live { white-space: normal; }
  #sizes { gap: 6px 14px; }
  #sizes input { width: 4.5em; }
}
@media print {
  #sizes { position: static; }
  .find, #more, #top p, header button, #derivation { display: none; }
}
`;

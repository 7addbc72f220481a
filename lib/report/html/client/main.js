/** The page's entry point: the searchable, paginated tensor table. After an edit, run `deno task page-script`. */

import { enableDims } from "./derivation.js";
import { fields, showNumericValues } from "./form.js";
import { createElement, data, getElement } from "./page_data.js";
import "./tree.js";

const PAGE_SIZE = 100;

const search = getElement("search"), body = document.querySelector("#tensors tbody");
const searchTexts = data.tensors.map(([name, kind, , , , aliases]) =>
  `${name} ${kind} ${aliases}`.toLowerCase()
);
let matches = [];

function createRow([name, kind, dtype, shape, note, , trace]) {
  const formula = createElement("span"), live = createElement("span"), dims = data.shapes[shape];
  formula.className = dims ? "shape" : "";
  const parts = dims?.map((index) => `<span class="dim">${data.math[index]}</span>`);
  formula.innerHTML = parts ? `<i>[</i>${parts.join(", ")}<i>]</i>` : "?";
  live.className = "live";
  live.dataset.shape = shape;
  const cells = [[createElement("code", name)], [kind], [dtype], [formula, ` ${note}`]];
  if (fields.length > 0) cells.push([live]);
  const row = createElement("tr", ...cells.map((cell) => createElement("td", ...cell)));
  if (trace) Object.assign(row.dataset, { name, trace: JSON.stringify(trace) });
  return row;
}

function showNextPage() {
  body.append(...matches.slice(body.rows.length, body.rows.length + PAGE_SIZE).map(createRow));
  showNumericValues(body);
  enableDims(body);
  const summary = matches.length === 0 ? "No tensor matches" : `${body.rows.length} of ${matches.length}`;
  getElement("more").hidden = body.rows.length === matches.length;
  getElement("count").textContent = summary;
}

function filterRows() {
  const words = search.value.toLowerCase().split(/[\s*]+/);
  matches = data.tensors.filter((_, i) => words.every((word) => searchTexts[i].includes(word)));
  body.replaceChildren();
  showNextPage();
}

search.oninput = filterRows;
getElement("more").onclick = showNextPage;
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
};
filterRows();

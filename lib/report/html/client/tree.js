/** Expands and collapses the layer tree, and links its rows to the diagram's boxes. */

import { addActivationListener, getElement } from "./page_data.js";

const rows = [...document.querySelectorAll("#tree tr[data-depth]")];
const boxes = [...document.querySelectorAll("#diagram [data-key]")];
const getDepth = (row) => Number(row.dataset.depth);
const getBoxKeys = (row) => row.dataset.boxes.split(",");

/** Each row's parent row, or undefined at the top level. */
const parents = new Map(), ancestors = [];
for (const row of rows) {
  parents.set(row, ancestors[getDepth(row) - 1]);
  ancestors[getDepth(row)] = row;
}

function setExpanded(targets, isExpanded) {
  for (const row of targets) row.querySelector(".toggle")?.setAttribute("aria-expanded", isExpanded);
  for (const [row, parent] of parents) {
    row.hidden = !!parent && (parent.hidden || !parent.querySelector("[aria-expanded=true]"));
  }
}

/** Marks `row` and its boxes, and returns those boxes. */
function selectRow(row) {
  const selected = boxes.filter((box) => getBoxKeys(row).includes(box.dataset.key));
  for (const element of document.querySelectorAll("[aria-current]")) element.removeAttribute("aria-current");
  for (const element of [row, ...selected]) element.setAttribute("aria-current", "true");
  return selected;
}

/** The outermost row that lies wholly in `box`. */
const findRow = (box) => rows.find((row) => row.dataset.boxes === box.dataset.key);

addActivationListener("#tree .toggle", (toggle) => {
  setExpanded([toggle.closest("tr")], toggle.getAttribute("aria-expanded") !== "true");
});
addActivationListener("#tree .select", (button) => {
  selectRow(button.closest("tr"))[0].scrollIntoView({ block: "nearest", inline: "nearest" });
});
addActivationListener("#diagram [data-key][role=button]", (box) => {
  const row = findRow(box), path = [];
  for (let parent = parents.get(row); parent; parent = parents.get(parent)) path.push(parent);
  setExpanded(path, true);
  selectRow(row);
  row.querySelector(".select").focus();
});
for (const box of boxes.filter(findRow)) {
  box.setAttribute("role", "button");
  box.setAttribute("tabindex", 0);
}
getElement("expand")?.addEventListener("click", () => setExpanded(rows, true));
getElement("collapse")?.addEventListener("click", () => setExpanded(rows, false));

/** The data that `page.ts` embeds in the page, and DOM helpers. */

export const getElement = (id) => document.getElementById(id);

export const data = JSON.parse(getElement("data").textContent);

export function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** Calls `listener` with the element that matches `selector`, on a click, Enter or Space in it. */
export function addActivationListener(selector, listener) {
  function handleEvent(event) {
    const element = event.target.closest(selector);
    if (!element || event.type === "keydown" && !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    listener(element);
  }
  document.addEventListener("click", handleEvent);
  // A native button turns those keys into a click.
  document.addEventListener("keydown", (event) => event.target.localName === "button" || handleEvent(event));
}
